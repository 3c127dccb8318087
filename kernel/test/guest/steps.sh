# shellcheck shell=sh
# SPDX-License-Identifier: GPL-2.0
#
# The steps that init.sh can run in the virtual machine. Each fails if what it
# has tried did not work.

tracing=/sys/kernel/tracing

say() {
  echo "guest: $*" >/dev/kmsg
}

# The kernel may kill the writer, so that is a process of its own.
provoke() {
  # shellcheck disable=SC2016 # The inner shell expands these.
  taskset 1 sh -c 'echo "$1" >"$2"' sh "$1" "$2"
}

module() {
  provoke "$*" /sys/module/backstop_test/parameters/run
}

lkdtm() {
  provoke "$1" /sys/kernel/debug/provoke-crash/DIRECT
}

read_by_system_call() {
  module offer task && od -An -N8 -tx8 /sys/kernel/debug/backstop_code | grep '[1-9a-f]'
}

read_by_kcore() {
  kcore "$(awk -v name="$1" '$3 == name { print $1 }' /proc/kallsyms)"
}

selftest() {
  timeout 120 "/selftests/$1" >/tmp/selftest 2>&1 || {
    tail -n 5 /tmp/selftest
    return 1
  }
}

# Succeeds if the trace of a few system calls matches $1.
traces() {
  : >$tracing/trace
  /bin/stat /init >/dev/null
  grep -q "$1" $tracing/trace
}

# Traces the functions that match $2 with the tracer $1, and looks for $3.
with_tracer() {
  echo "$2" >$tracing/set_ftrace_filter && echo "$1" >$tracing/current_tracer && traces "$3"
  found=$?
  echo nop >$tracing/current_tracer
  return $found
}

trace_functions() {
  with_tracer function '*' ' <-'
}

# This tracer replaces the return address of each function that it traces.
trace_graph() {
  with_tracer function_graph '*' '() {'
}

# Turns on the event $1, and looks for $2.
with_event() {
  echo 1 >"$tracing/events/$1/enable" && traces "$2"
  found=$?
  echo 0 >"$tracing/events/$1/enable"
  return $found
}

# A tracepoint is a jump label and a static call.
trace_events() {
  with_event sched/sched_process_exec 'filename=/bin/stat'
}

# Defines the probe $1, and looks for $2.
with_probe() {
  echo "$1" >$tracing/kprobe_events && with_event kprobes "$2"
  found=$?
  : >$tracing/kprobe_events
  return $found
}

# The second probe displaces the instruction that follows the hook for ftrace,
# and the third replaces a return address.
trace_probes() {
  with_probe 'p:entry getname_flags' 'entry: (getname_flags+' &&
    with_probe 'p:inside getname_flags+9' 'inside: (getname_flags+0x9' &&
    with_probe 'r:leave getname_flags' 'leave: (.* <- getname_flags)'
}

trace_bpf() {
  bpf_count
}

trace_all() {
  trace_functions && trace_graph && trace_events && trace_probes && trace_bpf
}

replug_cpu() {
  echo 0 >/sys/devices/system/cpu/cpu1/online &&
    echo 1 >/sys/devices/system/cpu/cpu1/online && taskset 2 operations 1 >/dev/null
}

reload_module() {
  insmod /lkdtm.ko && rmmod lkdtm
}

send_nmis() {
  before=$(cat /sys/module/backstop_test/parameters/walks)
  for _ in $(seq 50); do
    echo walk nmi >/sys/module/backstop_test/parameters/run || return
  done
  [ "$(cat /sys/module/backstop_test/parameters/walks)" = $((before + 100)) ]
}

call_kernel() {
  operations 5 >/dev/null
}

numbers() {
  seq 10000
}

is_numbers() {
  [ "$(md5sum)" = "$(numbers | md5sum)" ]
}

pipe_data() {
  numbers | gzip | gunzip | is_numbers
}

use_ext4() {
  mount -t ext4 -o loop /ext4.img /mnt && numbers >/mnt/file && umount /mnt &&
    mount -t ext4 -o loop /ext4.img /mnt && is_numbers </mnt/file && umount /mnt
}

# The server listens on the machine's own loopback device, its only one.
start_server() {
  mkdir /tmp/served && numbers >/tmp/served/file && ip link set lo up &&
    httpd -p 127.0.0.1:80 -h /tmp/served
}

use_loopback() {
  wget -q -O - http://127.0.0.1/file | is_numbers
}

suspend_to_ram() {
  echo deep >/sys/power/mem_sleep && echo +3 >/sys/class/rtc/rtc0/wakealarm &&
    echo mem >/sys/power/state && call_kernel
}

# Repeats the steps that follow $1 side by side, for $1 seconds.
load() {
  end=$(($(date +%s) + $1))
  shift
  for worker; do
    (
      rounds=0 errors=0
      while [ $rounds = 0 ] || [ "$(date +%s)" -lt $end ]; do
        $worker || errors=$((errors + 1))
        rounds=$((rounds + 1))
      done
      say "worker $worker: $errors errors in $rounds rounds"
    ) &
  done
  wait
}
