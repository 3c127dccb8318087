#!/bin/sh
# Usage: every-mode.sh OUTPUT PLAIN... -- PROTECTED... -- ARGUMENTS...
# Builds a program of readers.h with both compilers. The plain one must leak,
# and the other must be stopped at every level and in every form of the check.

set -e
output=$1
shift
plain=
protected=
while [ "$1" != -- ]; do plain="$plain '$1'" && shift; done
shift
while [ "$1" != -- ]; do protected="$protected '$1'" && shift; done
shift

eval "$plain"' -O2 "$@" -o "$output"'
"$output" leaks
checks=-fsanitize-xom-enforce=checks
level=-fsanitize-xom-opt
for flags in "$level=0" "$level=1" "$level=2" "$level=3" -O0 "-fPIC $level=0" \
  "-fPIC -fno-plt" "-fno-pie -no-pie -D_FORTIFY_SOURCE=2" \
  "-Oz -fsanitize=shadowstack -fno-omit-frame-pointer"; do
  echo "$flags" >&2
  eval "$protected -O2 $checks $flags"' "$@" -o "$output"'
  "$output" stopped
done
