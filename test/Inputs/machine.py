"""Finds out what this machine offers. Each answer is a lit feature."""

import ctypes
import fcntl
import mmap
import os
import resource
import shutil
import subprocess
import sys
from pathlib import Path

AT_HWCAP2 = 26
HWCAP2_FSGSBASE = 2
KVM_CREATE_VM = 0xAE01
MADV_GUARD_INSTALL = 102

TOOLS = """autoreconf ccache cmake cpack distccd dpkg-shlibdeps groff ld.gold ld.mold
libtoolize make meson ninja valgrind"""

# This runs the command that follows it, in the machine's own file system.
GVISOR = "runsc --rootless --network=none do"

LOCK_MEMORY = "import mmap; mmap.mmap(-1, 8192, mmap.MAP_PRIVATE | 0x2000)"
# Root in a container usually lacks the privilege that this needs.
OPEN_UPROBE = """
import ctypes, struct, sys
kind = int(open("/sys/bus/event_source/devices/uprobe/type").read())
path = ctypes.create_string_buffer(b"/bin/true")
event = struct.pack("IIQ40xQ64x", kind, 128, 1, ctypes.addressof(path))
sys.exit(ctypes.CDLL(None).syscall(298, event, 0, -1, -1, ctypes.c_long(0)) < 0)
"""

# Tells a seccomp listener to let a call continue, which needs Linux 5.5.
HAS_LISTENERS = """
import ctypes, fcntl, struct
libc = ctypes.CDLL(None)
allow = ctypes.create_string_buffer(struct.pack("HBBI", 6, 0, 0, 0x7FFF0000))
libc.prctl(38, *map(ctypes.c_long, (1, 0, 0, 0)))
listener = libc.syscall(317, 1, 8, struct.pack("HP", 1, ctypes.addressof(allow)))
try:
    fcntl.ioctl(listener, 0xC0182101, struct.pack("QqiI", 0, 0, 0, 1))
except FileNotFoundError:
    pass
"""

# Asks kcmp whether this process has its own memory.
COMPARE_MEMORY = """
import ctypes, os, sys
sys.exit(ctypes.CDLL(None).syscall(312, os.getpid(), os.getpid(), 1, 0, 0) != 0)
"""


def succeeds(command, *arguments, stdin=""):
    """`command` is split at its spaces, and `arguments` are not."""
    words = [*command.split(), *arguments]
    try:
        result = subprocess.run(words, input=stdin, text=True, capture_output=True)
    except OSError:
        return False
    return result.returncode == 0


def read(path):
    return Path(path).read_text()


def is_unlimited(limit):
    return resource.getrlimit(limit)[1] == resource.RLIM_INFINITY


def has_guard_markers(sharing):
    try:
        mmap.mmap(-1, mmap.PAGESIZE, sharing).madvise(MADV_GUARD_INSTALL)
    except OSError:
        return False
    return True


def can_poison_pages():
    libc = ctypes.CDLL(None)
    userfaultfd, user_mode_only, api, poison = 323, 1, 0xC018AA3F, 1 << 14
    descriptor = libc.syscall(userfaultfd, user_mode_only)
    if descriptor < 0:
        return False
    request = (ctypes.c_uint64 * 3)(0xAA, poison, 0)
    works = libc.ioctl(descriptor, ctypes.c_ulong(api), request) == 0
    os.close(descriptor)
    return works


def can_make_guest():
    try:
        with open("/dev/kvm", "rb+", buffering=0) as device:
            os.close(fcntl.ioctl(device, KVM_CREATE_VM, 0))
    except OSError:
        return False
    return True


def can_run_setgid(folder):
    return (
        os.geteuid() == 0
        and "NoNewPrivs:\t1" not in read("/proc/self/status")
        and not os.statvfs(folder).f_flag & os.ST_NOSUID
        # A user namespace may have no group but root's.
        and int(read("/proc/self/gid_map").split()[2]) > 65534
    )


def processor():
    flags = read("/proc/cpuinfo").split()
    libc = ctypes.CDLL(None)
    return {
        "cpu-avx": "avx" in flags,
        "cpu-avx2": "avx2" in flags,
        "cpu-avx512": "avx512vl" in flags,
        "fsgsbase": libc.getauxval(AT_HWCAP2) & HWCAP2_FSGSBASE,
        "pkeys": libc.pkey_alloc(0, 0) >= 0,
        "two-cpus": len(os.sched_getaffinity(0)) > 1,
    }


def kernel():
    core = read("/proc/sys/kernel/core_pattern")
    dumps_in_place = core.startswith("core") and "/" not in core
    return {
        "core-files": dumps_in_place and is_unlimited(resource.RLIMIT_CORE),
        # Reaching a higher limit takes too much memory.
        "default-map-count": int(read("/proc/sys/vm/max_map_count")) == 65530,
        # Nothing can be swapped out, and no filter can mind the call.
        "exact-mincore": "SwapTotal:0kB" in read("/proc/meminfo").replace(" ", "")
        and "Seccomp:\t0" in read("/proc/self/status"),
        "guard-markers": has_guard_markers(mmap.MAP_PRIVATE),
        "shared-markers": has_guard_markers(mmap.MAP_SHARED),
        "poison": can_poison_pages(),
        "kvm": can_make_guest(),
        "unlimited-stack": is_unlimited(resource.RLIMIT_STACK),
    }


def privileges(build):
    """Containers forbid many of these."""
    python = [sys.executable, "-S", "-c"]
    isolate = "unshare --map-user=1000 --keep-caps -npf --mount-proc ip link set lo up"
    step = ["-ex", "starti", "-ex", "python gdb.newest_frame()", "true"]
    perf = succeeds("perf stat -e page-faults:u true")
    return {
        "can-become-nobody": os.geteuid() == 0
        and succeeds("setpriv --reuid=65534 true"),
        "can-isolate": succeeds(isolate),
        "can-trace": succeeds("strace true"),
        "gdb-python": succeeds("gdb -nx -batch", *step),
        "gvisor": succeeds(GVISOR, "true"),
        "kcmp": succeeds("env", *python, COMPARE_MEMORY),
        "lock-8mb": succeeds("prlimit --memlock=8388608 true"),
        "lock-privilege": succeeds("prlimit --memlock=0", *python, LOCK_MEMORY),
        "mount-namespace": succeeds("unshare -rm mount -t tmpfs x /proc"),
        "perf": perf,
        "personality": succeeds("setarch -R -L true"),
        "pid-namespace": succeeds("unshare -rpf true"),
        "seccomp-listener": succeeds("env", *python, HAS_LISTENERS),
        "setgid": can_run_setgid(build),
        "uprobes": perf and succeeds("env", *python, OPEN_UPROBE),
    }


def packages(clang, path):
    def links(*flags, header="stddef.h"):
        source = f"#include <{header}>\nint main() {{}}"
        command = [clang, "-x", "c++", "-", "-o", os.devnull, *flags]
        return succeeds("env", *command, stdin=source)

    return {
        **{tool: shutil.which(tool, path=path) for tool in TOOLS.split()},
        "boost-context": links("-lboost_context"),
        "csmith": shutil.which("csmith") and os.path.isdir("/usr/include/csmith"),
        "google-benchmark": os.path.exists("/usr/include/benchmark/benchmark.h"),
        "greenlet": succeeds("/usr/bin/python3 -c", "import greenlet"),
        "libcxx": links("-stdlib=libc++", "-static-libstdc++", header="ios"),
        "llvm-libunwind": links("-l:libunwind.so.1"),
        "nongnu-libunwind": links("-l:libunwind.so.8"),
        "qemu-user": shutil.which("qemu-x86_64"),
    }


def features(clang, build, path):
    """Maps the name of each feature to whether this machine has it."""
    found = processor() | kernel() | privileges(build) | packages(clang, path)
    return {name: bool(value) for name, value in found.items()}
