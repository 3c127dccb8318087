"""Compiles, links and runs with each section of a SPEC config: CONFIG PREFIX FOLDER.

This follows only the part of SPEC's syntax that our configs use.
"""

import re
import shlex
import subprocess
import sys
from pathlib import Path

config, prefix, folder = sys.argv[1:]
source = Path(__file__).with_name("spec") / "old.c"


def read_sections(macros):
    sections, active = {}, []
    section = {}
    for line in Path(config).read_text().splitlines():
        directive, _, rest = line.partition(" ")
        if directive in ("%ifdef", "%ifndef"):
            active.append((rest[2:-1] in macros) == (directive == "%ifdef"))
        elif directive == "%else":
            active[-1] = not active[-1]
        elif directive == "%endif":
            active.pop()
        elif not all(active) or not line or line.startswith("#"):
            continue
        elif directive == "%error":
            return None
        elif directive == "%define":
            macros.update([rest.split()])
        elif line.endswith(":"):
            section = sections.setdefault(re.split("[=,:]", line)[0], {})
        else:
            name, value = line.split("=", 1)
            section[name.strip()] = re.sub(r"%\{(\w+)\}", lambda m: macros[m[1]], value)
    return sections


def try_language(variables, compiler, stem, expected):
    def words(*names):
        return shlex.split(" ".join(variables.get(name, "") for name in names))

    both = words(compiler, "OPTIMIZE", "PORTABILITY", f"{stem}PORTABILITY")
    extra = words("EXTRA_PORTABILITY", f"EXTRA_{stem}FLAGS")
    language = "-xc" if stem == "C" else "-xc++"
    strict = "-Werror=unknown-warning-option"
    subprocess.check_call([*both, *extra, strict, "-c", language, source], cwd=folder)
    subprocess.check_call([*both, "old.o", "-o", "old"], cwd=folder)
    assert subprocess.check_output([f"{folder}/old"], text=True).strip() == expected


flags = {"flags": "-fsanitize=shadowstack"}
assert read_sections({}) is None
assert read_sections({"backstop": prefix, **flags}) is None
try_language(read_sections({"backstop": prefix})["default"], "CC", "C", "plain")

sections = read_sections({"backstop": prefix, "label": "test", **flags})
for name, section in sections.items():
    tried = []
    for label, compiler, stem in (("C", "CC", "C"), ("C++", "CXX", "CXX")):
        if section.keys() & {compiler, "PORTABILITY", f"{stem}PORTABILITY"}:
            try_language(sections["default"] | section, compiler, stem, "protected")
            tried.append(label)
    assert tried, name
    print(f"{name}:", *tried)
