"""usage: stand_in_linux.py PATCHES TREE

Makes a tree whose files hold just the lines that the patches expect.
"""

import re
import sys
from pathlib import Path

patches, tree = map(Path, sys.argv[1:])
files: dict[str, dict[int, str]] = {}
for patch in patches.glob("*/*.patch"):
    for part in patch.read_text().split("\n+++ b/")[1:]:
        name, *body = part.partition("\ndiff --git")[0].splitlines()
        lines = files.setdefault(name, {})
        for line in body:
            if hunk := re.match(r"@@ -(\d+)", line):
                number = int(hunk[1])
            elif not line.startswith("+"):
                lines[number] = line[1:]
                number += 1

for name, lines in files.items():
    (tree / name).parent.mkdir(parents=True, exist_ok=True)
    text = [lines.get(number, "filler") for number in range(1, max(lines) + 2)]
    (tree / name).write_text("\n".join(text) + "\n")
(tree / "include/linux").mkdir(parents=True)
(tree / "Makefile").write_text("VERSION = 6\nPATCHLEVEL = 12\n")
