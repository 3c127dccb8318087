"""Counts the offsets on standard input that lie in the body of a program's function.

usage: body_pointers.py PROGRAM
"""

import subprocess
import sys

listing = subprocess.check_output(["llvm-nm", "-S", sys.argv[1]], text=True)
rows = [
    row
    for row in map(str.split, listing.splitlines())
    if len(row) == 4 and row[2] in "tTW"
]
places = {
    name: range(int(at, 16), int(at, 16) + int(size, 16)) for at, size, _, name in rows
}
bodies = {
    name: place
    for name, place in places.items()
    if "subject" in name.lower()
    and f"{name}.body" not in places
    and ".split" not in name
    and ".thunk" not in name
}
words = [int(word, 16) for word in sys.stdin]
found = {name for name, place in bodies.items() if any(word in place for word in words)}
print(
    f"{len(words)} words, {len(bodies)} bodies, {len(found)} revealed", *sorted(found)
)
