#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# The first process of the virtual machine. It runs the commands that follow
# "--" on the kernel's command line, which are separated by commas, and then
# stops the machine. Results go through the kernel's log, to keep lines whole.

[ $$ = 1 ] || {
  echo "init.sh: this is only for the virtual machine" >&2
  exit 1
}

/bin/busybox --install -s /bin
mount -t devtmpfs none /dev
mount -t proc none /proc
mount -t sysfs none /sys
mount -t debugfs none /sys/kernel/debug
mount -t tracefs none /sys/kernel/tracing

# shellcheck source=kernel/test/guest/steps.sh
. /steps.sh

echo "$*" | tr , '\n' | while read -r step; do
  # shellcheck disable=SC2086 # A step is a command with its arguments.
  ($step) </dev/null >/tmp/output 2>&1
  status=$?
  while read -r line; do say "$line"; done </tmp/output
  say "step '$step' ended with $status"
done
say "all steps have ended"
reboot -f
