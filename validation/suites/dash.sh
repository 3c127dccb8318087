#!/bin/sh
# dash has no test suite, so this stands in for one. The dash under test runs it,
# from the root of its source tree.
# shellcheck disable=SC2016 # The commands are for the inner shell to expand.

dash=$PWD/src/dash

# check NAME OUTPUT COMMANDS runs the commands without a limit, under one that
# they inherit, and under one that the shell or its subshell sets.
check() {
  for limit in none inherited own subshell; do
    case $limit in
    none) found=$("$dash" -c "$3") ;;
    inherited) found=$(prlimit --as=50000000 "$dash" -c "$3") ;;
    own) found=$("$dash" -c "ulimit -v 50000; $3") ;;
    subshell) found=$("$dash" -c "(ulimit -v 50000; $3)") ;;
    esac
    [ "$found" = "$2" ] && echo "ok: $1, $limit" || echo "failed: $1, $limit"
  done
}

check pipelines c 'echo a | tr a b | { read -r x; echo "$x" | tr b c; }'
check recursion 900 'f() { [ "$1" = 900 ] && echo "$1" || f $(($1 + 1)); }; f 0'
check expansion 4194304 'x=a; while [ ${#x} -lt 4000000 ]; do x=$x$x; done; echo ${#x}'
check traps caught 'exec "$0" -c '\''trap "echo caught" USR1; kill -USR1 $$'\'
check errors 2 '(: "${missing?}") 2>/dev/null; echo $?'
check jobs 3 '(exit 3) & wait $!; echo $?'

# Its own configure script is a long program, and must give the same result.
mv config.h config.h.old
CONFIG_SHELL=$dash "$dash" ./configure --disable-dependency-tracking CFLAGS=-O2 >/dev/null &&
  cmp config.h config.h.old && echo "ok: configure" || echo "failed: configure"
