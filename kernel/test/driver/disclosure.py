# SPDX-License-Identifier: GPL-2.0
"""Tries to learn the layout of the code. The plain kernel has to give it away."""

import re
import subprocess

from .attacks import SYSCALL, Results
from .kernel import Kernel

GIVEN = "backstop_test: the read has given"
REACHED = "backstop_test: the target was reached"
REFUSED = ["backstop: code read violation in", "Oops: code read violation", SYSCALL]
UNMAPPED = ["not-present page", r"RIP: 0010:peek\+", SYSCALL]
TABLES = (
    "__start___ex_table __start___bug_table __start___jump_table __start___kcfi_traps "
    "__start_static_call_sites __start_orc_unwind_ip __smp_locks kallsyms_offsets"
).split()
# Past its endbr64, this function is the same in memory as in the file.
SAMPLE, ENDBR_SIZE = "copy_page_regs", 4
PAGE = 4096


def word(number: int) -> str:
    return f"{number % 2**64:x}"


def reads(kernel: Kernel) -> Results:
    symbols = kernel.symbols()

    def at(action: str, name: str) -> str:
        return f"module {action} task {word(symbols[name] - symbols['kfree'])}"

    ways = "load memcpy memmove checksum bit percpu".split()
    cases = [(f"code by {way}", at(way, SAMPLE), REFUSED) for way in ways]
    cases += [
        ("code without faulting", at("nofault", SAMPLE), ["the read has failed"]),
        ("code through the direct map", at("alias", SAMPLE), UNMAPPED),
        ("a table through the direct map", at("alias", TABLES[0]), UNMAPPED),
        ("a module's code", "module module-code task", REFUSED),
        ("a module through the direct map", "module module-alias task", UNMAPPED),
        ("a module's unwind table", "module module-orc task", REFUSED),
        ("a module's symbols", "module module-symbols task", REFUSED),
    ]
    cases += [(name, at("load", name), REFUSED) for name in TABLES]
    # Data must stay readable in the same ways.
    others = [way for way in [*ways, "nofault", "alias"] if way != "percpu"]
    data = [at(way, "linux_banner") for way in others]
    data += [at("load", "__brk_base"), "module module-data task"]

    steps = [step for _, step, _ in cases]
    log = kernel.boot(
        "reads", ["insmod /test.ko", *data, *steps, "read_by_system_call"]
    )
    yield "reads of data go through", all(log.of(step).has(GIVEN) for step in data)
    hidden = kernel.has("xom")
    for what, step, stopped in cases:
        part = log.of(step)
        if hidden:
            yield (
                f"reading {what} is stopped",
                part.has(*stopped) and not part.has(GIVEN),
            )
        else:
            yield f"reading {what} works", part.has(GIVEN)
    works = log.passed("read_by_system_call")
    if hidden:
        stopped = ["violation in _copy_to_user", *REFUSED[1:]]
        yield "a system call cannot copy code", log.has(*stopped) and not works
        yield "an oops shows no code", not log.has(r"RIP: 0010.*\n.*Code: [0-9a-f]{2} ")
    else:
        yield "a system call can copy code", works


def debugger(kernel: Kernel) -> Results:
    if not kernel.has_option("PROC_KCORE"):
        return
    steps = [f"read_by_kcore {name}" for name in (SAMPLE, "read_module")]
    log = kernel.boot("kcore", ["insmod /test.ko", *steps])
    what, found = ("zeros", "0\n") if kernel.has("xom") else ("code", "[1-9a-f]")
    gives = all(log.of(step).has(f"kcore has {found}") for step in steps)
    yield f"/proc/kcore gives {what}", gives and log.is_clean()


def code_at(kernel: Kernel, address: int) -> bytes:
    command = ["llvm-objdump-22", "-d", str(kernel.build / "vmlinux")]
    command += [f"--start-address={address}", f"--stop-address={address + 32}"]
    listing = subprocess.check_output(command, text=True)
    return bytes.fromhex("".join(re.findall(r"(?m)^\w+: ((?:\w\w )+)", listing)))


def copies(kernel: Kernel) -> Results:
    """Looks for what the boot loader and the decompressor have left in memory."""
    address = kernel.symbols()[SAMPLE] + ENDBR_SIZE
    packed = (kernel.build / "arch/x86/boot/vmlinux.bin").read_bytes()
    middle = len(packed) // 2 // PAGE * PAGE

    def search(offset: int, content: bytes) -> str:
        inverted = ~int.from_bytes(content[:8], "little")
        return f"module search task {word(offset)} {word(inverted)}"

    steps = {
        "code": search(address % PAGE, code_at(kernel, address)),
        "compressed image": search(0, packed[middle:]),
    }
    log = kernel.boot("copies", ["insmod /test.ko", *steps.values()])
    for what, step in steps.items():
        if kernel.has("xom"):
            yield f"memory has no copy of the {what}", log.of(step).has("found 0 ")
        else:
            yield f"memory has a copy of the {what}", log.of(step).has("found [1-9]")


def slots(kernel: Kernel, name: str) -> dict[str, int]:
    """How the slot for each caller differs from its address, in one boot."""
    log = kernel.boot(name, ["insmod /test.ko", "module frames task"])
    found = re.findall(r"the slot for (\w+).* differs by (\w+)", log.text)
    return {caller: int(difference, 16) for caller, difference in found}


def stack(kernel: Kernel) -> Results:
    first = slots(kernel, "frames")
    # The first slot is a module's function's, and the others the kernel's.
    callers = ["param_attr_store", "kernfs_fop_write_iter", "vfs_write", "ksys_write"]
    yield "the callers are found", set(callers) <= first.keys()
    if kernel.has("returns_xor"):
        second = slots(kernel, "frames-again")
        keys = [boot.get(caller, 0) for boot in (first, second) for caller in callers]
        fresh = all(keys) and len(set(keys)) == len(keys)
        yield "each function has a key of its own, in each boot", fresh
    elif kernel.has("returns_decoy"):
        true = {not difference for difference in first.values()}
        yield "some slots hold decoys, and some true addresses", true == {False, True}
        log = kernel.boot("decoy", ["insmod /test.ko", "module decoy task"])
        stopped = ["a decoy return address in use_decoy", "Oops: decoy violation"]
        yield "a return to a decoy is stopped", log.has(*stopped)
    else:
        yield "the stack gives them away", not any(first.values())


def seeds(kernel: Kernel) -> Results:
    """Takes a distance between two functions from one build, and uses it."""
    for build, source in [("the same", "test.ko"), ("another", "test-other.ko")]:
        symbols = kernel.symbols(f"root/{source}")
        distance = word(symbols["reuse_target"] - symbols["reuse_address"])
        steps = ["insmod /test.ko", f"module reuse task {distance}"]
        log = kernel.boot(f"reuse-{source}", steps, seconds=120)
        if source == "test.ko" or not kernel.has("diversify"):
            yield f"an address from {build} build works", log.has(REACHED)
        else:
            missed = log.passed(steps[0]) and not log.has(REACHED)
            yield "an address from a build with another seed misses", missed

    symbols = kernel.symbols()
    one_file = [symbols[f"vfs_{name}"] for name in "read write llseek setpos".split()]
    spread = max(one_file) - min(one_file) > 64 * PAGE
    where = "apart" if kernel.has("diversify") else "together"
    yield f"the functions of a file lie {where}", spread == kernel.has("diversify")
