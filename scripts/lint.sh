#!/usr/bin/env bash
# usage: lint.sh [PATH...]
#
# Runs every linter on the given files and folders, or on the whole project, in
# parallel. It changes no file. It needs a built tree and the "test" packages,
# both of which scripts/test.sh provides.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname -- "${BASH_SOURCE[0]}")/common.sh"

[[ -f $build/compile_commands.json ]] || die "build/ is not configured; run scripts/test.sh"
if ! [[ -x $lint_python ]] || ! command -v shellcheck >/dev/null; then
  die "a linter is missing; run scripts/install-packages.sh test"
fi
clang_format=$(llvm_tool clang-format)
clang_tidy=$(llvm_tool clang-tidy)

paths=()
for path in "$@"; do
  [[ -e $path ]] || die "no such file or folder: $path"
  paths+=("./$(realpath --relative-to="$root" -- "$path")")
done
cd "$root"

# The tree need not be a Git checkout, so this asks the file system.
formatted=() compiled=() python=() typed=() shell=()
while IFS= read -r -d '' file; do
  file=${file#./}
  case $file in
  # These are in Linux's style and need its headers. kernel/test.sh gives them
  # to checkpatch.
  kernel/*.[ch]) ;;
  *.c | *.cpp) formatted+=("$file") compiled+=("$file") ;;
  *.h) formatted+=("$file") ;;
  test/*.py | test/*.cfg) python+=("$file") ;;
  *.py) python+=("$file") typed+=("$file") ;;
  *.sh | .ci/run) shell+=("$file") ;;
  esac
done < <(find "${paths[@]:-.}" \( -path './build*' -o -name '.?*' ! -name .ci \) -prune \
  -o -type f -print0 | LC_ALL=C sort -z)

tidy() {
  local flags=(-Itest/Inputs -I. -Iruntime -Iruntime/include)
  if grep -qF "/$1\"" "$build/compile_commands.json"; then
    "$clang_tidy" --quiet -p "$build" "$1"
  else
    # Tests and examples are compiled by lit, not by CMake.
    [[ $1 == *.c ]] || flags+=(-std=c++20)
    "$clang_tidy" --quiet "$1" -- "${flags[@]}"
  fi
}

logs=$(mktemp -d)
trap 'rm -rf "$logs"' EXIT
cores=$(nproc)
started=0

# Runs a command in the background once a core is free. It leaves a log, under
# the title $1, unless it succeeds.
start() {
  local log=$logs/$((++started))
  while (($(jobs -pr | wc -l) >= cores)); do wait -n || true; done
  echo "FAILED: $1" >"$log"
  shift
  { "$@" >>"$log" 2>&1 && rm "$log"; } &
}

if ((${#formatted[@]})); then
  start clang-format "$clang_format" --dry-run --Werror "${formatted[@]}"
fi
if ((${#python[@]})); then
  start "ruff check" "$lint_python" -m ruff check --no-cache "${python[@]}"
  start "ruff format" "$lint_python" -m ruff format --no-cache --diff "${python[@]}"
fi
if ((${#typed[@]})); then
  start mypy "$lint_python" -m mypy --strict \
    --cache-dir "$build/mypy-cache" "${typed[@]}"
fi
if ((${#shell[@]})); then
  start shellcheck shellcheck --external-sources "${shell[@]}"
fi
for file in "${compiled[@]}"; do
  start "clang-tidy $file" tidy "$file"
done
wait

((started)) || die "found nothing to lint"
shopt -s nullglob
failures=("$logs"/*)
if ((${#failures[@]})); then
  cat "${failures[@]}"
  die "${#failures[@]} of $started lint jobs failed"
fi
echo "All $started lint jobs are clean."
