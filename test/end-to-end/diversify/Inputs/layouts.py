"""Builds one program under several seeds, and measures what stays where it was.

usage: layouts.py FOLDER SEEDS COMPILER...
"""

import itertools
import random
import re
import subprocess
import sys
from pathlib import Path

FILES, FUNCTIONS = 3, 20
LONGEST_SEQUENCE = 8
STATEMENTS = [
    "X = X * {n} + {callee}(X);",
    "if (X & {n}) X ^= {callee}(X + 1);",
    "for (unsigned I = 0; I < (X & 7); ++I) Sink += I ^ {n};",
    "if (X % {n} == 1) return X + {n};",
    "switch (X & 7) {{ case 0: Sink++; case 1: X += {n}; break; case 2: Sink = X; "
    "case 3: X *= 3; break; case 4: X = {callee}(X); case 5: Sink--; }}",
]


def run(*command):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{done.args} failed:\n{done.stderr}")
    return done.stdout + done.stderr


def write_program(folder):
    chance = random.Random(7)
    texts = ["extern volatile unsigned Sink;\n"] * FILES
    for number in range(FILES * FUNCTIONS):
        callee = f"f{chance.randrange(number)}" if number else "-"
        body = " ".join(
            chance.choice(STATEMENTS).format(n=chance.randrange(2, 99), callee=callee)
            for _ in range(number % 5)
        )
        texts[number // FUNCTIONS] += (
            f"unsigned {callee}(unsigned);\n" if number else ""
        ) + (
            f"__attribute__((noinline)) unsigned f{number}(unsigned X) "
            f"{{ {body} return X + {number}; }}\n"
        )
    calls = " + ".join(f"f{n}(N)" for n in range(FILES * FUNCTIONS))
    names = ", ".join(f"f{n}(unsigned)" for n in range(FILES * FUNCTIONS))
    texts[0] += (
        f"#include <stdio.h>\nvolatile unsigned Sink;\nunsigned {names};\n"
        f'int main(void) {{ for (unsigned N = 0; N < 9; ++N) printf("%u ", {calls}); }}'
    )
    sources = [folder / f"part{number}.c" for number in range(FILES)]
    for source, text in zip(sources, texts, strict=True):
        source.write_text(text)
    return sources


class Build:
    def __init__(self, compiler, sources, seed):
        program = sources[0].with_name(f"program{seed}")
        flags = [f"-fsanitize-diversify-seed={seed}", "-Rpass=diversify"]
        log = run(*compiler, *flags, *sources, "-o", program)
        self.bits = [int(bits) for bits in re.findall(r"phantoms, (\d+) bits", log)]
        self.output = run(program)
        self.starts, self.code, self.sequences = {}, {}, set()
        listing = run("llvm-objdump", "-d", program)
        for start, name, text in re.findall(
            r"(\w+) <(f\d+)(?:\.split)?>:\n(.*?)\n\n", listing, re.S
        ):
            rows = re.findall(r"^ *\w+: ((?:\w\w )+)\s*(\w+)", text, re.M)
            code = bytes.fromhex("".join(digits for digits, _ in rows))
            self.starts[name] = int(start, 16)
            # Without operands, since those of calls follow the other functions.
            self.code[name] = tuple(mnemonic for _, mnemonic in rows)
            self.sequences |= {
                (self.starts[name] + first, code[first : last + 1])
                for last, byte in enumerate(code)
                if byte == 0xC3
                for first in range(max(0, last - LONGEST_SEQUENCE), last)
            }


def share_kept(sets):
    pairs = list(itertools.combinations(sets, 2))
    return 100 * sum(len(a & b) for a, b in pairs) // sum(len(a) for a, _ in pairs)


def main():
    folder, seeds, *compiler = sys.argv[1:]
    Path(folder).mkdir(parents=True, exist_ok=True)
    sources = write_program(Path(folder))
    builds = [Build(compiler, sources, seed) for seed in range(int(seeds))]
    assert len(builds[0].starts) == FILES * FUNCTIONS
    print("outputs:", len({build.output for build in builds}))
    print("least bits:", min((n for build in builds for n in build.bits), default=0))
    forms = [len({build.code[name] for build in builds}) for name in builds[0].code]
    print("fewest forms of a function:", min(forms))
    order = sorted(builds[0].starts, key=builds[0].starts.get)
    files = [int(name[1:]) // FUNCTIONS for name in order]
    print("changes of file:", sum(a != b for a, b in itertools.pairwise(files)))
    print(f"functions kept: {share_kept([set(b.starts.items()) for b in builds])}%")
    print(f"sequences kept: {share_kept([b.sequences for b in builds])}%")


main()
