"""Writes a random C program, the same one for the same seed.

The program is defined and terminates: its arithmetic is unsigned, its loops are
bounded, and a function calls only earlier ones. It prints a hash of all that it
computed. Each store through a pointer or an index is an attack point, aimed at
the return address of its own function or of that function's caller.
"""

import random
from dataclasses import dataclass

CONVENTIONS = ["preserve_most", "preserve_all", "preserve_none", "ms_abi", "regcall"]

# The statements of each style of function, as weights.
COMPOUND = {"branch": 3, "loop": 1, "switch": 0.5, "asm_goto": 0.5}
COMPUTE = {**COMPOUND, "assign": 2, "global": 1, "return": 1}
STORE = {**COMPUTE, "store": 6, "goto": 1, "escape": 0.5}
STYLES = {
    "pure": COMPUTE,
    "leaf": STORE,
    "fast_path": {**STORE, "cold_call": 4, "tail_call": 1},
    # It has no store of its own that would earn it a check.
    "only_calls": {**COMPUTE, "call": 5, "tail_call": 1},
    "mixed": {**STORE, "call": 3, "tail_call": 2, "alloca": 1, "clobber": 1},
}
FIRST_STYLES = ["pure", "leaf", "leaf", "leaf"]
LATER_STYLES = ["leaf", "fast_path", "fast_path", "fast_path", "only_calls", "mixed"]


@dataclass(frozen=True)
class Function:
    name: str
    arity: int
    convention: str
    opaque: bool

    def call(self, arguments: list[str], slot: str) -> str:
        target = f"{self.name}Pointer" if self.opaque else self.name
        return f"{target}({', '.join([slot, *arguments])})"


class BodyWriter:
    """Writes the statements of one function."""

    def __init__(
        self, rng: random.Random, me: Function, style: str, callees: list[Function]
    ) -> None:
        self.rng, self.me, self.callees = rng, me, callees
        self.weights = STYLES[style]
        self.values = [f"A{i}" for i in range(me.arity)]
        self.has_array = "store" in self.weights and rng.random() < 0.25
        self.lines: list[str] = []

    def write(self) -> list[str]:
        # Values that live to the end, up to more than there are registers.
        for i in range(self.rng.choice([0, 0, 0, 0, 0, 1, 2, 6, 14])):
            self.lines.append(f"Word V{i} = Anywhere[{i}] + {self.expression()};")
            self.values.append(f"V{i}")
        if self.has_array:
            self.lines.append("volatile Word Local[4] = {1, 2, 3, 4};")
        for _ in range(self.rng.randint(2, 5)):
            self.statement(depth=0)
        result = "Local[1]" if self.has_array else "0"
        for value in self.values:
            result = f"({result} ^ {value}) * 3"
        return [*self.lines, f"Done: __attribute__((unused)); return {result};"]

    def value(self) -> str:
        return self.rng.choice(self.values)

    def expression(self) -> str:
        a, b, number = self.value(), self.value(), self.rng.randrange(1, 64)
        return self.rng.choice(
            [
                f"({a} + {b} + {number})",
                f"({a} * {2 * number + 1} ^ {b})",
                f"({a} >> {b} % 8)",
                f"({a} / ({b} % 7 + 1) + {number})",
                f"(Anywhere[{a} % 16] + {b})",
            ]
        )

    def condition(self) -> str:
        test = f"{self.expression()} % {self.rng.randint(2, 4)} == 0"
        hint = self.rng.choice([None, 0, 1])
        return test if hint is None else f"__builtin_expect({test}, {hint})"

    def call(self, callee: Function, slot: str = "ownSlot()") -> str:
        return callee.call([self.value() for _ in range(callee.arity)], slot)

    def block(self, opening: str, depth: int, closing: str = "}") -> None:
        self.lines.append(opening)
        for _ in range(self.rng.randint(1, 2)):
            self.statement(depth + 1)
        self.lines.append(closing)

    def statement(self, depth: int) -> None:
        kind = self.rng.choices(list(self.weights), list(self.weights.values()))[0]
        if kind in COMPOUND and depth < 2:
            self.compound(kind, depth)
        elif kind in ("call", "cold_call", "tail_call") and self.callees:
            self.lines.append(self.call_statement(kind))
        else:
            self.lines.append(self.simple_statement(kind))

    def compound(self, kind: str, depth: int) -> None:
        if kind == "branch":
            self.block(f"if ({self.condition()}) {{", depth)
            if self.rng.random() < 0.5:
                self.block("else {", depth)
        elif kind == "loop":
            count = f"I{depth}"
            start = f"{self.value()} % 4"
            self.block(f"for (Word {count} = {start}; {count}; --{count}) {{", depth)
        elif kind == "asm_goto":
            label = f"Skip{len(self.lines)}"
            self.block(
                f"SKIP_IF_ODD({self.value()}, {label}); {{", depth, f"}} {label}:;"
            )
        else:
            # A stride of 2 leaves holes in the table, which cannot be reached.
            stride = self.rng.choice([1, 2])
            self.lines.append(f"switch ({self.value()} % 5 * {stride}) {{")
            for case in range(4):
                ending = self.rng.choice(["} break;", "} break;", "}"])
                self.block(f"case {case * stride}: {{", depth + 1, ending)
            impossible = "case 8: break; default: __builtin_unreachable();"
            self.lines.append(f"{impossible if stride == 2 else ''}}}")

    def call_statement(self, kind: str) -> str:
        # The earliest functions are leaves, which a caller can see into.
        callee = self.rng.choice(self.rng.choice([self.callees, self.callees[:4]]))
        if kind == "call":
            return f"{self.value()} += {self.call(callee)};"
        if kind == "cold_call":
            rarely = f"__builtin_expect({self.value()} % 3 == 0, 0)"
            return f"if ({rarely}) {self.value()} += {self.call(callee)};"
        alike = (callee.arity, callee.convention) == (self.me.arity, self.me.convention)
        # Only under the default convention can every signature be guaranteed.
        forced = alike and not callee.convention and self.rng.random() < 0.5
        prefix = "__attribute__((musttail)) " if forced else ""
        return f"if ({self.condition()}) {prefix}return {self.call(callee, 'Up')};"

    def simple_statement(self, kind: str) -> str:
        slot = self.rng.choice(["ownSlot()", "Up"])
        value, expression = self.value(), self.expression()
        match kind:
            case "store":
                arrays = ["Anywhere", "Memory", *(["Local"] * self.has_array)]
                array = self.rng.choice(arrays)
                return f"STORE({array}, {value} % 4, {expression}, {slot});"
            case "global":
                return f"Memory[{self.rng.randrange(16)}] += {expression};"
            case "return":
                return f"if ({self.condition()}) return {expression};"
            case "goto":
                return f"if ({self.condition()}) goto Done;"
            case "escape":
                return f"if ({expression} % 29 == 0) escape({value});"
            case "clobber":
                names = self.rng.sample(["rax", "rcx", "rdx", "r8", "r10", "r11"], 2)
                return " ".join(f"CLOBBER({name});" for name in names)
            case "alloca":
                return f"{value} += fill(__builtin_alloca({value} % 99 + 1), {value} % 99);"
            case _:
                return f"{value} ^= {expression} + 1;"


def define(
    rng: random.Random, index: int, earlier: list[Function]
) -> tuple[Function, str]:
    style = rng.choice(LATER_STYLES if index > 3 else FIRST_STYLES)
    me = Function(
        name=f"f{index}",
        arity=rng.choice([1, 1, 1, 1, 2, 2, 2, 5, 8, 11]),
        convention=rng.choice(CONVENTIONS) if rng.random() < 0.15 else "",
        opaque=rng.random() < 0.3,
    )
    linkage = rng.choice(["static ", "static ", ""])
    attributes = ", ".join(filter(None, ["noinline", me.convention]))
    parameters = ["ReturnSlot Up", *(f"Word A{i}" for i in range(me.arity))]
    lines = [
        f"{linkage}__attribute__(({attributes})) Word {me.name}({', '.join(parameters)}) {{",
        *BodyWriter(rng, me, style, earlier).write(),
        "}",
    ]
    if me.opaque:
        lines.append(f"__typeof__({me.name}) *volatile {me.name}Pointer = {me.name};")
    return me, "\n".join(lines)


def generate(seed: int, size: int = 14) -> str:
    rng = random.Random(seed)
    functions: list[Function] = []
    parts = ['#include "random-program.h"']
    for index in range(size):
        function, text = define(rng, index, functions)
        functions.append(function)
        parts.append(text)
    parts.append("Word enter(Word Which, Word X) {\nswitch (Which) {")
    for index, function in enumerate(functions):
        arguments = [f"X >> {i}" for i in range(function.arity)]
        parts.append(
            f"case {index}: return {function.call(arguments, 'ownSlot()')} + 1;"
        )
    parts.append(f"}}\nreturn 0;\n}}\nconst Word NumFunctions = {size};\n")
    return "\n".join(parts)
