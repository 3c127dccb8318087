"""usage: stand_in_linux.py PATCHES TREE

Makes a tree whose files hold just the lines that the patches expect.
"""

import re
import sys
from pathlib import Path

patches, tree = map(Path, sys.argv[1:])
LONGEST = 9000
originals: dict[str, dict[int, str]] = {}
# For each line of a file as patched so far, its first number, or 0 if it is new.
numbers: dict[str, list[int]] = {}
for patch in sorted(patches.glob("*/*.patch")):
    for part in patch.read_text().split("\n+++ b/")[1:]:
        name, *body = part.partition("\ndiff --git")[0].splitlines()
        lines = originals.setdefault(name, {})
        current = numbers.setdefault(name, list(range(LONGEST)))
        for line in body:
            if hunk := re.match(r"@@ \S+ \+(\d+)", line):
                at = int(hunk[1])
            elif line.startswith("+"):
                current.insert(at, 0)
                at += 1
            elif line.startswith("-"):
                lines[current.pop(at)] = line[1:]
            else:
                lines[current[at]] = line[1:]
                at += 1

for name, lines in originals.items():
    (tree / name).parent.mkdir(parents=True, exist_ok=True)
    text = [lines.get(number, "filler") for number in range(1, max(lines) + 2)]
    (tree / name).write_text("\n".join(text) + "\n")
(tree / "Makefile").write_text("VERSION = 6\nPATCHLEVEL = 12\n")
