"""usage: altered.py VERIFIER BINARY FUNCTION PATTERN [HEX] [+ PATTERN [HEX]]...

Verifies a copy of BINARY in which the first instruction of FUNCTION that matches
PATTERN is replaced by the bytes HEX, and padded with nops. PATTERN is a regular
expression for llvm-objdump's text; one that starts with "last " takes the last
match. Fails unless the verifier accepts BINARY and rejects the copy.
"""

import re
import subprocess
import sys


def run(*command):
    return subprocess.run(command, capture_output=True, text=True, check=False)


def instructions(binary, function):
    """Yields the address, the size and the text of each."""
    names = f"--disassemble-symbols={function},{function}.split"
    for line in run("llvm-objdump", names, binary).stdout.splitlines():
        if found := re.match(r" *([0-9a-f]+): ((?:[0-9a-f]{2} )+)\s*(.*)", line):
            text = " ".join(found[3].split())
            yield int(found[1], 16), len(found[2].split()), text


def file_offset(image, address):
    def word(at, size=8):
        return int.from_bytes(image[at : at + size], "little")

    for header in range(word(32), word(32) + 56 * word(56, 2), 56):
        distance = address - word(header + 16)
        if word(header, 4) == 1 and 0 <= distance < word(header + 32):
            return word(header + 8) + distance
    sys.exit(f"{address:#x} is in no segment")


def alter(image, code, pattern, replacement=""):
    wanted = pattern.removeprefix("last ")
    matches = [each for each in code if re.search(wanted, each[2])]
    if not matches:
        listing = "\n".join(text for _, _, text in code)
        sys.exit(f"nothing matches '{wanted}' in:\n{listing}")
    address, size, _ = matches[0 if wanted == pattern else -1]
    new = bytes.fromhex(replacement)
    if len(new) > size:
        sys.exit(f"'{replacement}' does not fit in {size} bytes")
    start = file_offset(image, address)
    image[start : start + size] = new.ljust(size, b"\x90")


def main(verifier, binary, function, *changes):
    control = run(verifier, binary)
    if control.returncode or "0 unproved" not in control.stdout:
        sys.exit(f"the unaltered binary does not pass:\n{control.stdout}")
    with open(binary, "rb") as original:
        image = bytearray(original.read())
    code = list(instructions(binary, function))
    for change in "\0".join(changes).split("\0+\0"):
        alter(image, code, *change.split("\0"))
    with open(binary + ".altered", "wb") as copy:
        copy.write(image)
    result = run(verifier, binary + ".altered")
    print(result.stdout, result.stderr)
    if result.returncode != 1:
        sys.exit(f"the altered binary gives status {result.returncode}")


main(*sys.argv[1:])
