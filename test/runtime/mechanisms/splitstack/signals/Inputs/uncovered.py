"""Lists the instructions of a library's stubs at which no signal arrived.

usage: uncovered.py LIBRARY OFFSETS STUB...
"""

import re
import subprocess
import sys

library, offsets, *stubs = sys.argv[1:]
with open(offsets) as lines:
    reached = {int(line, 16) for line in lines}
symbols = subprocess.check_output(["llvm-nm", "-S", library], text=True)
for stub in stubs:
    found = re.search(rf"^(\w+) (\w+) t __backstop_splitstack_{stub}$", symbols, re.M)
    start, size = (int(number, 16) for number in found.groups())
    bounds = [f"--start-address={start}", f"--stop-address={start + size}"]
    listing = subprocess.check_output(
        ["llvm-objdump", "-d", "--no-show-raw-insn", *bounds, library], text=True
    )
    instructions = re.findall(r"^ +(\w+): +\t(.*)", listing, re.M)
    print(f"{stub}: {len(instructions)} instructions")
    for address, text in instructions:
        if int(address, 16) not in reached:
            print(f"missed {text}")
