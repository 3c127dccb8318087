#!/bin/sh
# Usage: expect.sh OUTCOME COMMAND...
# Runs a program that overwrites a return address, and checks how it ends.

outcome=$1
shift
case $outcome in
hijacked) wanted='0:*HIJACKED*' ;;
caught) wanted='134:*ERROR: Backstop: return-address-mismatch*' ;;
recovered) wanted='0:*Backstop: return-address-mismatch*RETURNED*' ;;
trapped) wanted='132:*' ;;
*) wanted='an outcome that this script knows' ;;
esac

output=$(BACKSTOP_OPTIONS=symbolize=0 "$@" 2>&1)
result="$?:$output"
# shellcheck disable=SC2254 # The variable holds a pattern.
case $result in
$wanted) exit 0 ;;
esac
printf 'expected %s, got status:output %s\n' "$outcome" "$result" >&2
exit 1
