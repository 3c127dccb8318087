"""usage: damage.py PROGRAM COPY CHANGE

Copies a program with its segments as a linker script might have left them.
"""

import os
import struct
import sys

LOAD, RELRO = 1, 0x6474E552
EXECUTE, WRITE = 1, 2
KIND, FLAGS, FILE_SIZE, MEMORY_SIZE = 0, 1, 5, 6
layout = struct.Struct("<IIQQQQQQ")

source, copy, change = sys.argv[1:]
with open(source, "rb") as file:
    image = bytearray(file.read())
(table,) = struct.unpack_from("<Q", image, 32)
(count,) = struct.unpack_from("<H", image, 56)
places = [table + i * layout.size for i in range(count)]
segments = [list(layout.unpack_from(image, place)) for place in places]
loads = [segment for segment in segments if segment[KIND] == LOAD]
code = next(i for i, load in enumerate(loads) if load[FLAGS] & EXECUTE)

if change == "no-relro":
    next(segment for segment in segments if segment[KIND] == RELRO)[KIND] = 0
elif change == "executable-data":
    loads[code + 1][FLAGS] |= EXECUTE
elif change == "writable-code":
    loads[code][FLAGS] |= WRITE
else:
    loads[code - 1][FILE_SIZE] += 4096
    loads[code - 1][MEMORY_SIZE] += 4096

for place, segment in zip(places, segments, strict=True):
    layout.pack_into(image, place, *segment)
with open(copy, "wb") as file:
    file.write(image)
os.chmod(copy, 0o755)
