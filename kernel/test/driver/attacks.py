# SPDX-License-Identifier: GPL-2.0
"""Overwrites return addresses. The plain kernel has to let each one through."""

from collections.abc import Iterator

from .kernel import Kernel

Results = Iterator[tuple[str, bool]]

DIVERTED = "backstop_test: the return was diverted"
# A frame that the unwinder is sure of has no question mark before it.
SYSCALL = r"\]  entry_SYSCALL_64_after_hwframe\+"


def violation(victim: str, caller: str) -> list[str]:
    return [
        rf"shadow stack violation in {victim}\b.*: return address is landing\+0x0/"
        rf".*, expected {caller}\+",
        "Oops: shadow stack violation",
    ]


def overwrites(kernel: Kernel) -> Results:
    by_callee = ("overwrite", "calling_victim", "overwrite_by_callee")
    in_leaf = ("overwrite-leaf", "leaf_victim", "overwrite_in_leaf")
    for (action, victim, caller), context, stack in [
        (by_callee, "task", "TASK"),
        (in_leaf, "task", "TASK"),
        (by_callee, "irq", "IRQ"),
        (by_callee, "nmi", "NMI"),
        (by_callee, "debug", "#DB"),
    ]:
        step = f"module {action} {context}"
        log = kernel.boot(f"{action}-{context}", ["insmod /test.ko", step])
        if not kernel.protected:
            yield f"{step} takes effect", log.has(DIVERTED) and log.is_clean()
            continue
        # An oops kills a task, and is fatal anywhere else.
        end = "all steps have ended" if context == "task" else "Kernel panic"
        trace = [f"<{stack}>", rf"\]  {caller}\+", SYSCALL]
        stopped = log.has(*violation(victim, caller), *trace, end)
        yield f"{step} is stopped, with a true trace", stopped and not log.has(DIVERTED)


def responses(kernel: Kernel) -> Results:
    if not kernel.protected:
        return
    step = "module overwrite task"
    log = kernel.boot("panic", ["insmod /test.ko", step], options="oops=panic")
    panics = log.has("Oops: shadow stack violation", "Kernel panic")
    yield "a violation panics under panic_on_oops", panics and not log.finished()
    log = kernel.boot("plain-module", ["insmod /test-plain.ko", step])
    yield "a plain module runs, unprotected", log.has(DIVERTED) and log.is_clean()


def lkdtm(kernel: Kernel) -> Results:
    redirected = "FAIL: stack return address was redirected"
    expected = {
        "WARNING": ["WARNING: CPU", r"\]  direct_entry\+", SYSCALL],
        "BUG": ["kernel BUG at", "Oops: invalid opcode", SYSCALL],
        "CFI_FORWARD_PROTO": ["CFI failure at"],
        "STACK_GUARD_PAGE_LEADING": ["stack guard page was hit"],
        "STACK_GUARD_PAGE_TRAILING": [
            "not-present page",
            "RIP: 0010:lkdtm_STACK_GUARD",
        ],
        "CFI_BACKWARD": ["violation in set_return_addr", "Oops: shadow stack"]
        if kernel.protected
        else [redirected],
    }
    log = kernel.boot("lkdtm", ["insmod /lkdtm.ko", *(f"lkdtm {n}" for n in expected)])
    for name, patterns in expected.items():
        part = log.of(f"lkdtm {name}")
        got_through = kernel.protected and part.has(redirected)
        yield f"LKDTM's {name}", part.has(*patterns) and not got_through

    # The report of an exhausted stack runs on that of the double fault.
    log = kernel.boot("exhaust", ["insmod /lkdtm.ko", "lkdtm EXHAUST_STACK"])
    yield "LKDTM's EXHAUST_STACK", log.has("stack guard page was hit", "recursive_loop")
