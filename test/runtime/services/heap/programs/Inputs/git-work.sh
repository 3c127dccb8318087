#!/bin/sh
# Builds a history with a merge, packs it with threads, clones it and reads it.
set -eu
program=$1
unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
export GIT_AUTHOR_DATE='2020-01-01T00:00Z' GIT_COMMITTER_DATE='2020-01-01T00:00Z'

git() {
  "$program" -c user.name=Test -c user.email=test@example.invalid \
    -c maintenance.auto=false -c pack.threads=4 "$@"
}

git init -q -b main origin
cd origin
seq 200000 >large
for step in 1 2 3 4; do
  seq 3000 | sed "s/^$step/changed /" >text
  seq "$step" 7 20000 >"file$step"
  git add .
  git commit -qm "Step $step"
done
git checkout -qb side HEAD~2
git mv large renamed
echo more >>renamed
git commit -qam Rename
git checkout -q main
git merge -q --no-edit side
git repack -qadf

git clone -q --no-local . ../clone
cd ../clone
git fsck --strict
git log --topo-order --format='%H %s'
git log -p -M | cksum
git blame text | cksum
git grep --threads=4 -c '^changed'
