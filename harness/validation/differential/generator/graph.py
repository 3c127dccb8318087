"""The functions of a generated program, and the two source files that hold them.

A function calls only earlier ones, so its effects, its running time and its use
of the stack are known when it is written. Those decide where it may be used.
"""

import dataclasses
import enum
import random


class Effect(enum.Flag):
    NONE = 0
    # It must not run in a signal handler, nor be abandoned at any instruction.
    UNSAFE = enum.auto()
    THROWS = enum.auto()
    # The host may end the thread in it, by unwinding.
    POLLS = enum.auto()
    UNWINDS = THROWS | POLLS


# This bounds what a frame takes beside the locals that are counted.
_FRAME_OVERHEAD = 1024
_MAX_CALLEE_STACK = 1 << 20


@dataclasses.dataclass(eq=False)
class Part:
    """One source file."""

    name: str
    cxx: bool
    protected: bool
    # Whether it can use the names of the other part's functions.
    links_to_other: bool
    headers: set[str] = dataclasses.field(default_factory=set)
    declarations: list[str] = dataclasses.field(default_factory=list)
    # The strictest alignment among its thread-local variables.
    thread_alignment: int = 0

    @property
    def file(self) -> str:
        return f"{self.name}.cpp" if self.cxx else f"{self.name}.c"

    def declare(self, text: str) -> None:
        if text not in self.declarations:
            self.declarations.append(text)


@dataclasses.dataclass(eq=False)
class Function:
    part: Part
    forbidden: Effect
    budget: int  # The most calls that one run of it should make.
    result: str = "Word"
    parameters: str = "Word X"
    number: int = 0
    lines: list[str] = dataclasses.field(default_factory=list)
    effects: Effect = Effect.NONE
    calls: int = 1
    stack: int = _FRAME_OVERHEAD
    inlinable: bool = False
    called: bool = False
    exported: bool = False
    in_table: bool = False

    @property
    def name(self) -> str:
        return f"f{self.number}"

    @property
    def prototype(self) -> str:
        return f"{self.result} {self.name}({self.parameters})"

    def add(self, *lines: str) -> None:
        self.lines += lines

    def definition(self) -> str:
        prefix = "" if self.exported else "static "
        prefix += "" if self.inlinable else "__attribute__((noinline)) "
        body = "".join(f"  {line}\n" for line in self.lines)
        return f"{prefix}{self.prototype} {{\n{body}}}\n"


class Graph:
    def __init__(self, rng: random.Random, parts: tuple[Part, Part]) -> None:
        self.rng = rng
        self.parts = parts
        self.functions: list[Function] = []
        # These take a word and return one, so any later function can call them.
        self.nodes: list[Function] = []
        # What signal handlers need of any stack that they may interrupt.
        self.signal_room = 0
        # Whether unprotected code uses one of its local arrays as a stack.
        self.has_unprotected_local_stack = False
        self._names = 0

    def chance(self, odds: float) -> bool:
        return self.rng.random() < odds

    def constant(self) -> str:
        return f"{self.rng.getrandbits(30) | 1:#x}UL"

    def fresh(self, stem: str) -> str:
        self._names += 1
        return f"{stem}{self._names}"

    def any_part(self) -> Part:
        weights = [2 if part.protected else 1 for part in self.parts]
        return self.rng.choices(self.parts, weights)[0]

    def helper(self, user: Function, result: str, parameters: str) -> Function:
        """Begins a function that only `user` will run."""
        budget = user.budget - user.calls
        return Function(self.any_part(), user.forbidden, budget, result, parameters)

    def finish(self, function: Function) -> Function:
        self.functions.append(function)
        function.number = len(self.functions)
        function.exported = self.chance(0.4)
        function.inlinable = self.chance(0.15)
        return function

    def in_table(self, function: Function) -> int:
        """Lets the host and the other part find the function by its number."""
        function.in_table = True
        return function.number

    def use(self, user: Function, callee: Function, times: int = 1) -> str:
        """Accounts for calls of `callee`, and returns an expression for it."""
        callee.called = True
        user.effects |= callee.effects
        user.calls += times * callee.calls
        # Inlining can put the frames of all callees side by side.
        user.stack += callee.stack
        near = user.part is callee.part
        if (near or user.part.links_to_other) and self.chance(0.75):
            if not near:
                callee.exported = True
                user.part.declare(f"{callee.prototype};")
            return callee.name
        pointer = f"{callee.result} (*)({callee.parameters})"
        return f"(({pointer})Host->Functions[{self.in_table(callee)}])"

    def call(
        self,
        user: Function,
        argument: str = "X",
        without: Effect = Effect.NONE,
        prefer: Effect = Effect.NONE,
    ) -> str:
        """An expression that passes `argument` to an earlier node, if one fits."""
        fitting = [
            node
            for node in self.nodes
            if not node.effects & (user.forbidden | without)
            and user.calls + node.calls <= user.budget
            and user.stack + node.stack <= _MAX_CALLEE_STACK
        ]
        if not fitting:
            return f"(({argument}) * {self.constant()} >> 3)"
        fitting = [node for node in fitting if node.effects & prefer] or fitting
        weights = [1 if node.called else 4 for node in fitting]
        return f"{self.use(user, self.rng.choices(fitting, weights)[0])}({argument})"

    def source(self, part: Part) -> str:
        """The part's functions, and one that enters them in the host's table."""
        own = [function for function in self.functions if function.part is part]
        lines = ['#include "host.h"']
        lines += [f"#include <{header}>" for header in sorted(part.headers)]
        lines += ['extern "C" {'] * part.cxx
        lines += ["static struct Services *Host;", *part.declarations, ""]
        lines += [function.definition() for function in own]
        lines += [f"void attach{part.name.title()}(struct Services *Services) {{"]
        lines += ["  Host = Services;"]
        lines += [
            f"  Host->Functions[{function.number}] = (AnyFunction){function.name};"
            for function in own
            if function.in_table
        ]
        lines += ["}"] * (1 + part.cxx)
        return "\n".join(lines) + "\n"
