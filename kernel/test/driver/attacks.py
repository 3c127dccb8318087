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
    # Decoys only hide an address from a reader.
    if kernel.has("returns_decoy"):
        return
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
        # An oops kills a task, and is fatal anywhere else.
        end = "all steps have ended" if context == "task" else "Kernel panic"
        if not kernel.protected:
            yield f"{step} takes effect", log.has(DIVERTED) and log.is_clean()
        elif kernel.has("shadowstack"):
            trace = [f"<{stack}>", rf"\]  {caller}\+", SYSCALL]
            stopped = log.has(*violation(victim, caller), *trace, end)
            yield (
                f"{step} is stopped, with a true trace",
                stopped and not log.has(DIVERTED),
            )
        else:
            stopped = log.has("Oops", "backstop: return address violation", end)
            yield f"{step} is stopped", stopped and not log.has(DIVERTED)


def responses(kernel: Kernel) -> Results:
    for defence, step, violation, effect in [
        ("shadowstack", "module overwrite task", "shadow stack", DIVERTED),
        ("xom", "module load task 0", "code read", "the read has given"),
    ]:
        if not kernel.has(defence):
            continue
        log = kernel.boot(
            f"panic-{defence}", ["insmod /test.ko", step], options="oops=panic"
        )
        panics = log.has(f"Oops: {violation} violation", "Kernel panic")
        yield (
            f"a {violation} violation panics under panic_on_oops",
            panics and not log.finished(),
        )
        log = kernel.boot(f"plain-module-{defence}", ["insmod /test-plain.ko", step])
        yield (
            f"a plain module runs, without {defence}",
            log.has(effect) and log.is_clean(),
        )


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
    }
    if kernel.has("returns"):
        # The test looks for its return address before it overwrites that.
        if kernel.has("returns_xor"):
            expected["CFI_BACKWARD"] = ["Eek: return address mismatch"]
    elif kernel.protected:
        expected["CFI_BACKWARD"] = [
            "violation in set_return_addr",
            "Oops: shadow stack",
        ]
    else:
        expected["CFI_BACKWARD"] = [redirected]
    if not kernel.has_option("HARDENED_USERCOPY"):
        hidden = kernel.has("xom")
        expected["USERCOPY_KERNEL"] = [
            "Oops: code read violation" if hidden else "FAIL: bad copy_to_user"
        ]
    # This one starts by copying a function.
    expected["EXEC_DATA"] = [
        "code read violation" if kernel.has("xom") else "NX-protected"
    ]
    expected["WRITE_RO_AFTER_INIT"] = ["supervisor write", "permissions violation"]
    expected["EXEC_RODATA"] = ["NX-protected"]
    log = kernel.boot("lkdtm", ["insmod /lkdtm.ko", *(f"lkdtm {n}" for n in expected)])
    for name, patterns in expected.items():
        part = log.of(f"lkdtm {name}")
        got_through = kernel.protected and part.has(redirected)
        yield f"LKDTM's {name}", part.has(*patterns) and not got_through

    # The report of an exhausted stack runs on that of the double fault.
    log = kernel.boot("exhaust", ["insmod /lkdtm.ko", "lkdtm EXHAUST_STACK"])
    yield "LKDTM's EXHAUST_STACK", log.has("stack guard page was hit", "recursive_loop")
