# SPDX-License-Identifier: GPL-2.0
"""Uses the kernel as usual. Every kernel has to give the same results."""

import re

from .attacks import SYSCALL, Results
from .kernel import TWO_CPUS, Kernel, Log

# Page-table isolation makes the most use of the entry stack.
ISOLATION = "pti=on"
# The load walks the stack from NMIs, which also strike in assembly that the
# unwinder cannot follow. The same note in a C function is a failure.
UNWINDER_NOTE = re.compile(
    r"WARNING: ((?:stack going in the wrong direction\?|can't access (?:iret )?registers)"
    r" at (?:return_to_handler|asm_\w+)\+.*)"
)


def own_tests(kernel: Kernel) -> Results:
    """Looks at the tests that the kernel runs while it boots."""
    log = kernel.boot("boot", ["true"])
    yield "the kernel boots on two CPUs", log.is_clean() and log.has("1 node, 2 CPUs")
    yield "the kernel's NMI tests", log.has(r"Good, all +\d+ testcases passed")
    yield "the kernel's kprobes tests", log.has("kprobes_test: pass:[1-9].* fail:0 ")
    if kernel.has_option("EFI_STUB"):
        firmware = [*TWO_CPUS, "-bios", "/usr/share/ovmf/OVMF.fd"]
        log = kernel.boot("efi", ["call_kernel"], machine=firmware)
        yield "the kernel boots from EFI", log.is_clean() and log.has("efi: EFI v")


def features(kernel: Kernel) -> Results:
    stacks = {"task": "TASK", "irq": "IRQ", "nmi": "NMI", "debug": "#DB"}
    traces = {f"module trace {context}": mark for context, mark in stacks.items()}
    steps = "trace_functions trace_graph trace_events trace_probes trace_bpf".split()
    steps += ["replug_cpu", "reload_module"]
    if kernel.has_option("SUSPEND"):
        steps.append("suspend_to_ram")
    layout = "module layout task"
    log = kernel.boot(
        "features", ["insmod /test.ko", *steps, layout, *traces], options=ISOLATION
    )
    for step in steps:
        yield step, log.passed(step)
    for step, mark in traces.items():
        frames = [f"<{mark}>", r"\]  dump_stack_lvl\+", r"\]  param_attr_store\+"]
        yield f"{step} reaches the system call", log.of(step).has(*frames, SYSCALL)
    yield "none of these draws a warning", log.is_clean()

    found = re.findall(r"(\S+) stack of CPU \d: (no )?guarded", log.of(layout).text)
    for kind in "task boot idle IRQ entry #DF NMI #DB #MC".split():
        guarded = {not missing for name, missing in found if name == kind}
        if kernel.has("shadowstack"):
            yield f"the {kind} stack has a guarded shadow", guarded == {True}
        # On the plain kernel, a neighbour in vmalloc space can look like one.
        elif kind not in ("task", "idle", "IRQ"):
            yield f"the {kind} stack has no shadow", guarded == {False}


def selftests(kernel: Kernel) -> Results:
    names = sorted(path.name for path in (kernel.build / "root/selftests").iterdir())
    log = kernel.boot("selftests", [f"selftest {n}" for n in names], options=ISOLATION)
    for name in names:
        yield f"selftests/x86/{name}", log.passed(f"selftest {name}")
    yield "the selftests draw no warning", bool(names) and log.is_clean()


def load(kernel: Kernel, seconds: int) -> Results:
    steps = ["insmod /test.ko"]
    workers = "call_kernel pipe_data send_nmis reload_module trace_all".split()
    if kernel.has_option("EXT4_FS"):
        workers.append("use_ext4")
    if kernel.has_option("INET"):
        steps.append("start_server")
        workers.append("use_loopback")
    steps.append(f"load {seconds} {' '.join(workers)}")
    log = kernel.boot("load", steps, options=ISOLATION, seconds=seconds + 900)
    for worker in workers:
        found = re.search(rf"worker {worker}: (\d+) errors in (\d+) rounds", log.text)
        rounds = found[2] if found else "no"
        yield f"load: {rounds} rounds of {worker}", bool(found and found[1] == "0")
    for note in UNWINDER_NOTE.findall(log.text):
        print(f"The unwinder has noted: {note}")
    rest = Log(UNWINDER_NOTE.sub("", log.text))
    yield f"{seconds} seconds of load draw no other warning", rest.is_clean()
