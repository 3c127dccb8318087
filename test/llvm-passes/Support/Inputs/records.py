"""Prints a linked file's function records, a function a line."""

import struct
import subprocess
import sys


def output(*command):
    return subprocess.run(command, check=True, capture_output=True).stdout


binary, with_symbols = sys.argv[1], sys.argv[-1]
symbols = {}
for line in output("llvm-nm", "-SP", "--defined-only", with_symbols).splitlines():
    name, _, address, size = line.decode().split()
    symbols[int(address, 16), int(size, 16)] = name

dump = "--dump-section=.gnu.build.attributes_backstop.functions=-"
section = output("llvm-objcopy", dump, binary, "/dev/null")
lines = []
for *fields, size, address in struct.iter_unpack("<BBBBIQ", section):
    # This is the header that precedes the records of each section of code.
    if not any(fields):
        continue
    values = "version={} mechanism={} outcome={} flags={}".format(*fields)
    lines.append(f"{symbols[address, size]} {values}")
print("\n".join(sorted(lines)))
