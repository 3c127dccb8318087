"""For gdb: steps through runShapes(), and checks the frames at each instruction.

The true frames are known from having seen every call. With STRIDE=N in the
environment it checks only every Nth instruction, and after each change
of a return address by its key.
"""

import os
import re

import gdb

CALLEE_SAVED = ("rbx", "rbp", "r12", "r13", "r14", "r15")


def register(frame, name):
    return int(frame.read_register(name)) % 2**64


def state(frame):
    return [register(frame, name) for name in ("rip", "rsp", *CALLEE_SAVED)]


def state_after_return():
    """What the caller's frame must look like, given a function's entry."""
    _, sp, *saved = state(gdb.newest_frame())
    address = gdb.selected_inferior().read_memory(sp, 8)
    return [int.from_bytes(address, "little"), sp + 8, *saved]


def callers():
    frame = gdb.newest_frame()
    while frame is not None:
        has_own_frame = frame.type() == gdb.NORMAL_FRAME
        frame = frame.older()
        while frame is not None and frame.type() == gdb.TAILCALL_FRAME:
            frame = frame.older()
        if has_own_frame and frame is not None:
            yield state(frame)


gdb.execute("set suppress-cli-notifications on")
gdb.execute("tbreak *runShapes")
gdb.execute("run")
expected = [state_after_return()]
stride = int(os.environ.get("STRIDE", "1"))
steps = checked = 0
instruction = ""
while expected:
    frame = gdb.newest_frame()
    if steps % stride == 0 or re.search(r"xor .*\(%rsp\)", instruction):
        checked += 1
        found = list(callers())
        # This routine exists to change its caller's rsp.
        if frame.name() == "__backstop_splitstack_move_anchor":
            expected[0][1] = found[0][1]
        if found != expected:
            place = gdb.execute("x/i $pc", to_string=True)
            raise gdb.GdbError(f"{place}expected {expected}\n   found {found}")
    instruction = frame.architecture().disassemble(frame.pc())[0]["asm"]
    gdb.execute("stepi", to_string=True)
    steps += 1
    if instruction.startswith("call"):
        expected.insert(0, state_after_return())
    elif instruction.startswith("ret"):
        del expected[0]
print(f"exact at all {checked} instructions")
