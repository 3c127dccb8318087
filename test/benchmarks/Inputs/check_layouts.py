"""Checks the relinked toys in the folders that --build-only printed."""

import subprocess
import sys
from pathlib import Path

lines = Path(sys.argv[1]).read_text().splitlines()
assert len(lines) == 4
for _, flag_set, folder in map(str.split, lines):
    toys = list(Path(folder).glob("layouts/*/toy"))
    symbols = {subprocess.check_output(["llvm-nm", "-nj", toy]) for toy in toys}
    if flag_set != "plain-lto":  # Where only main is left.
        assert len(symbols) > 1, flag_set
    for toy in toys:
        code = subprocess.check_output(
            ["llvm-objdump", "--disassemble-symbols=main", toy]
        )
        assert (b"%gs:" in code) == (flag_set == "shadowstack-lto"), toy
