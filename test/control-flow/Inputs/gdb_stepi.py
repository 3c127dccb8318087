"""For gdb: steps through runShapes(), and checks the frames at each instruction.

The true frames are known from having seen every call.
"""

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
is_split = (
    "splitstack"
    in gdb.execute("info functions splitstack_enter", to_string=True).partition(":")[2]
)
gdb.execute(f"tbreak *runShapes + {16 if is_split else 0}")
gdb.execute("run")
expected = [state_after_return()]
steps = 0
while expected:
    frame = gdb.newest_frame()
    found = list(callers())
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
print(f"exact at all {steps} instructions")
