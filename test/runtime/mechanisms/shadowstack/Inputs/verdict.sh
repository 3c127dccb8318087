#!/bin/bash
# Runs a program that calls exercise() and judges how it ends.
#
#   verdict.sh caught COMMAND...    works, and is stopped when it is hijacked
#   verdict.sh immune COMMAND...    works, and the hijack has no effect
#   verdict.sh hijacked COMMAND...  the control: the hijack takes effect
set -u
expected=$1
shift
command=("$@")
export BACKSTOP_OPTIONS="symbolize=0:${BACKSTOP_OPTIONS:-}"

# expect HIJACK STATUS PATTERN
expect() {
  local output status
  output=$(HIJACK=$1 "${command[@]}" 2>&1)
  status=$?
  echo "$output"
  # shellcheck disable=SC2053 # The pattern is a glob.
  if [[ $status != "$2" || $output != $3 ]]; then
    echo "HIJACK=$1: wanted status $2 and $3, got status $status: $output" >&2
    exit 1
  fi
}

case $expected in
caught)
  expect 0 0 '*works*'
  expect 1 134 '*works*ERROR: Backstop: return-address-mismatch*'
  ;;
immune) expect 1 0 '*works' ;;
hijacked) expect 1 0 '*works*HIJACKED' ;;
*) exit 2 ;;
esac
