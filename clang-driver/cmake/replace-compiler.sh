#!/usr/bin/env bash
# usage: replace-compiler.sh COMMAND... -- COMPILER ARGUMENT...
#
# Runs COMMAND... ARGUMENT... CMake has one compiler for each language, and a
# launcher is its only way to give a target another.
command=()
while (($#)) && [[ $1 != -- ]]; do
  command+=("$1")
  shift
done
if (($# < 2 || ${#command[@]} == 0)); then
  echo "usage: ${0##*/} COMMAND... -- COMPILER ARGUMENT..." >&2
  exit 2
fi
exec "${command[@]}" "${@:3}"
