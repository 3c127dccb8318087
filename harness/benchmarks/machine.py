"""Describes the machine and the compiler for a results file. It names no host."""

import datetime
import os
import platform
import re
from pathlib import Path

from harness.common.toolchain import Toolchain

# This is the size of vm_area_struct in Linux 7.3. It serves if /proc/slabinfo,
# which only root may read, does not give the size.
_USUAL_MAPPING_BYTES = 192


def mapping_bytes() -> int:
    """The size of the kernel's record of one mapping."""
    try:
        slabs = Path("/proc/slabinfo").read_text()
    except OSError:
        return _USUAL_MAPPING_BYTES
    found = re.search(r"^vm_area_struct +\d+ +\d+ +(\d+)", slabs, re.M)
    return int(found[1]) if found else _USUAL_MAPPING_BYTES


def describe_environment(toolchain: Toolchain) -> dict[str, str]:
    cpuinfo = Path("/proc/cpuinfo").read_text()
    model = re.search(r"^model name\s*: (.*)", cpuinfo, re.M)
    virtual = ", virtual machine" if " hypervisor" in cpuinfo else ""
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    environment = {
        "Date": datetime.datetime.now(datetime.UTC).date().isoformat(),
        "CPU": f"{model[1] if model else 'unknown'}, {os.cpu_count()} CPUs{virtual}",
        "Memory": f"{memory / 2**30:.0f} GiB",
        "System": platform.freedesktop_os_release().get("PRETTY_NAME", "Linux"),
        "Kernel": platform.release(),
        "C library": " ".join(platform.libc_ver()),
        "Compiler": toolchain.clang_version,
    }
    if toolchain.backstop_digest:
        environment["Backstop digest"] = toolchain.backstop_digest
    for name, digest in toolchain.library_digests.items():
        environment[f"Digest of {name}"] = digest
    return environment
