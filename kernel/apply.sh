#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: apply.sh LINUX-TREE
#
# Adds Backstop's files and hooks to a tree of Linux 6.12. The new contents are
# made in a staging folder first, so a tree that they do not fit is left as it
# was. Files are replaced and never written to, so the tree may be a copy that
# was made with hard links.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname -- "${BASH_SOURCE[0]}")/../scripts/common.sh"

if [[ $# != 1 || $1 == -* ]]; then
  echo "usage: apply.sh LINUX-TREE" >&2
  exit 2
fi
[[ -f $1/Makefile && -f $1/arch/x86/Kconfig ]] || die "$1 is not a tree of Linux"
cd -- "$1"
version=$(sed -n 's/^\(VERSION\|PATCHLEVEL\) = //p' Makefile | paste -sd.)
[[ $version == 6.12 ]] || die "$1 is Linux $version, and only 6.12 is supported"

patches=("$root"/kernel/patches/*/*.patch)
mapfile -t changed < <(sed -n 's|^+++ b/||p' "${patches[@]}" | sort -u)
mapfile -t added < <(find "$root/kernel/tree" -type f -printf '%P\n')
for file in "${added[@]}"; do
  [[ ! -e $file ]] || die "$1 already has $file; start from a tree without Backstop"
done

stage=$(mktemp -d .backstop.XXXXXX) || die "cannot write to $1"
replaced=() folders=()

# Undoes whatever part of the last step has been done.
clean_up() {
  local file
  set +e
  for file in "${replaced[@]}"; do
    if [[ -e $stage/old/$file ]]; then
      cmp -s "$stage/old/$file" "$file" || mv -f "$stage/old/$file" "$file"
    else
      rm -f "$file"
    fi
  done
  rm -rf "$stage" "${folders[@]}"
}
trap clean_up EXIT
trap 'exit 1' HUP INT TERM

mkdir "$stage/old" "$stage/new"
cp -p --parents "${changed[@]}" "$stage/old" || die "$1 lacks a file; nothing was changed"
cp --parents "${changed[@]}" "$stage/new"
cp -R "$root/kernel/tree/." "$stage/new"
for patch in "${patches[@]}"; do
  patch --directory="$stage/new" --strip=1 --fuzz=0 --force --silent <"$patch" >&2 ||
    die "${patch#"$root"/} does not fit $1; nothing was changed"
done

for file in "${added[@]}" "${changed[@]}"; do
  if [[ ! -d ${file%/*} ]]; then
    mkdir "${file%/*}" || die "cannot create ${file%/*}; nothing was changed"
    folders+=("${file%/*}")
  fi
  replaced+=("$file")
  mv -fT "$stage/new/$file" "$file" || die "cannot replace $file; nothing was changed"
done
replaced=() folders=()
echo "Added ${#added[@]} files to $1, and changed ${#changed[@]}."
echo "Choose defences in the menu \"Backstop hardening\", and build with LLVM=-22 CC=backstop-clang."
