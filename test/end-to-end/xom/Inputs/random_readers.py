"""Prints a seeded C program that reads through pointers in random ways.

Each function is run on many inputs, some of which lead it into a stretch of code.
Built plain, the program makes that stretch inaccessible, so the hardware says which
runs read it. Range checks must stop exactly those, and change no other result.
"""

import random
import sys

POINTERS = ["p0", "p1", "p2", "p3"]
NUMBERS = ["n0", "n1", "n2", "n3", "n4", "n5"]
TYPES = ["uint8_t", "int8_t", "uint16_t", "uint32_t", "uint64_t"]


class Function:
    def __init__(self, chance):
        self.chance = chance
        self.loops = []

    def pointer(self):
        return self.chance.choice(POINTERS)

    def number(self):
        return self.chance.choice(NUMBERS)

    def index(self):
        forms = [
            str(self.chance.randint(-8, 40)),
            f"(uint8_t){self.number()}",
            f"(int8_t){self.number()}",
            f"({self.number()} & 63)",
            f"({self.number()} >> 58)",
        ]
        return self.chance.choice(forms + self.loops * 3)

    def read(self):
        kind = self.chance.choice(TYPES)
        form = self.chance.randrange(14)
        if form == 0:  # From data below the code, by 32 bits.
            return "((volatile uint8_t *)Low)[Near]"
        if form == 1:  # From a variable, by 64 bits.
            return "((volatile uint8_t *)Data)[Far]"
        return f"((volatile {kind} *){self.pointer()})[{self.index()}]"

    def condition(self):
        return self.chance.choice(
            [
                f"{self.number()} & {1 << self.chance.randrange(4)}",
                f"{self.read()} > 99",
            ]
        )

    def loop(self, depth):
        name = f"i{len(self.loops)}"
        bound = f"(long)({self.number()} & 7)"
        self.loops.append(name)
        body = self.block(depth + 1)
        self.loops.pop()
        return f"for (long {name} = 0, e = {bound}; {name} < e; ++{name}) {body}"

    def statement(self, depth):
        n, p = self.number(), self.pointer()
        simple = [
            *[lambda: f"{n} = {n} * 3 + {self.read()};"] * 5,
            lambda: f"{n} += {self.number()} < {self.read()} ? {self.number()} : 1;",
            lambda: f"{p} += {self.chance.randint(-3, 3) * 8};",
            lambda: f"{p} = {self.pointer()} + {self.chance.randrange(3) * 8};",
            lambda: f"{p} = {n} & 2 ? {self.pointer()} : {self.pointer()};",
            lambda: f"{p} = Choices[{n} & 15];",
            lambda: f"{p} = same({self.pointer()});",
            lambda: f"if ({n} % 7 == 0) return {self.number()};",
            lambda: f"if ({n} % 5 == 0) {p} = same({p});",
        ]
        nested = [
            lambda: (
                f"if ({self.condition()}) {self.block(depth + 1)}"
                f" else {self.block(depth + 1)}"
            ),
            lambda: self.loop(depth),
        ]
        return self.chance.choice(simple + nested * 3 * (depth < 3))()

    def block(self, depth):
        count = self.chance.randint(1, 3) if depth else 7
        return "{\n" + "\n".join(self.statement(depth) for _ in range(count)) + "\n}"

    def text(self, name):
        return (
            f"static uint64_t {name}(char **P, uint64_t *N, uint32_t Near, long Far) {{\n"
            + "".join(f"char *{p} = P[{i}];\n" for i, p in enumerate(POINTERS))
            + "".join(f"uint64_t {n} = N[{i}];\n" for i, n in enumerate(NUMBERS))
            + f"{self.block(0)}\nreturn {' + '.join(NUMBERS)};\n}}"
        )


def main():
    chance = random.Random(int(sys.argv[1]))
    names = [f"f{i}" for i in range(int(sys.argv[2]))]
    print('#include "random-readers.h"')
    for name in names:
        print(Function(chance).text(name))
    print(f"Subject *Subjects[] = {{{', '.join(names)}, 0}};")


if __name__ == "__main__":
    main()
