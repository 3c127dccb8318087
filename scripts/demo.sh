#!/usr/bin/env bash
# Installs what is missing, builds Backstop, and runs one buggy program twice:
# hijacked without -fsanitize=shadowstack, and stopped with it.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname -- "${BASH_SOURCE[0]}")/common.sh"

(($# == 0)) || die "this script takes no arguments"

# Prints a command, then runs it.
show() {
  printf '$ %s\n' "$*"
  "$@"
}

# Builds the example as $1, with any further arguments as flags, and runs it.
# Leaves the exit status in $status.
try_example() {
  local program=build/demo/$1
  shift
  # Some distributions turn these two defences on, and they would fire first.
  show build/bin/backstop-clang -O2 -g -fno-stack-protector -U_FORTIFY_SOURCE \
    "$@" examples/stack-overflow.c -o "$program"
  show "$program" Ada
  status=0
  show "$program" --attack || status=$?
}

heading "Building Backstop"
"$root/scripts/install-packages.sh" build
build_preset release
cd "$root"
mkdir -p build/demo
ulimit -c 0

hijacked_status=42
aborted_status=$((128 + $(kill -l ABRT)))

heading "Without protection"
try_example unprotected
((status == hijacked_status)) || die "expected a hijack, but the exit status was $status"

heading "With -fsanitize=shadowstack"
try_example protected -fsanitize=shadowstack
((status == aborted_status)) || die "expected an abort, but the exit status was $status"

heading "The overflow took over the first program. Backstop stopped the second."
echo "To protect your own, compile and link it with:"
printf '  %q -fsanitize=shadowstack\n' "$build/bin/backstop-clang"
