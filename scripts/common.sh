# shellcheck shell=bash
# Sourced by the other scripts: where things are, and how to build.

root=$(CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")/.." && pwd -P)
build=$root/build
# shellcheck disable=SC2034 # Used by the scripts that source this file.
lint_python=$build/lint-venv/bin/python

die() {
  printf '%s: error: %s\n' "${0##*/}" "$*" >&2
  exit 1
}

heading() {
  printf '\n== %s\n' "$*"
}

# Prints the value of the variable $1 in the build tree's CMake cache.
cached() {
  [[ -f $build/CMakeCache.txt ]] || return 0
  sed -n "s/^$1:[A-Z]*=//p" "$build/CMakeCache.txt"
}

# Prints the path of the LLVM tool $1, from the LLVM that the build found.
llvm_tool() {
  local clang
  clang=$(cached BACKSTOP_CLANG)
  if [[ -x ${clang%/*}/$1 ]]; then
    printf '%s\n' "${clang%/*}/$1"
  else
    command -v "$1-22" || command -v "$1" ||
      die "$1 was not found; run scripts/install-packages.sh test"
  fi
}

# Configures and builds with the preset $1. An existing build tree keeps its
# generator, unless it has been moved, which CMake cannot cope with.
build_preset() {
  local options=()
  if ! [[ $(cached CMAKE_CACHEFILE_DIR) -ef $build ]]; then
    options+=(--fresh)
    if [[ -z ${CMAKE_GENERATOR-} ]] && command -v ninja >/dev/null; then
      options+=(-G Ninja)
    fi
  fi
  cmake -S "$root" --preset "$1" --log-level=WARNING "${options[@]}"
  cmake --build "$build" --parallel "$(nproc)"
}
