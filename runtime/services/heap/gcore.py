# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Gives gdb the command `backstop-gcore FILE`, for a process that it attaches to.

Before gdb 18.1, gcore gives up on a mapping at its first guard marker. This runs
it, and then writes each page that can be read into its place in the file.
"""

import struct
from collections.abc import Iterator
from typing import BinaryIO

import gdb  # type: ignore[import-untyped]

PAGE = 4096
STEP = 64 * PAGE
PT_LOAD = 1
# With this many segments or more, the first section's header has their number.
PN_XNUM = 0xFFFF


def unpack_at(core: BinaryIO, offset: int, layout: str) -> tuple[int, ...]:
    core.seek(offset)
    return struct.unpack(layout, core.read(struct.calcsize(layout)))


def segments(core: BinaryIO) -> Iterator[tuple[int, int, int]]:
    """Yields the offset, the address and the size of each part of the memory."""
    table, sections, stride, count = unpack_at(core, 32, "<QQ6xHH")
    if count == PN_XNUM:
        (count,) = unpack_at(core, sections + 44, "<I")
    for entry in range(table, table + count * stride, stride):
        kind, offset, address, size = unpack_at(core, entry, "<I4xQQ8xQ")
        if kind == PT_LOAD:
            yield offset, address, size


def copy(core: BinaryIO, offset: int, address: int, size: int, step: int) -> None:
    for done in range(0, size, step):
        length = min(step, size - done)
        try:
            data = bytes(gdb.selected_inferior().read_memory(address + done, length))
        except gdb.MemoryError:
            if step > PAGE:
                copy(core, offset + done, address + done, length, PAGE)
            continue
        # Zeros are there already, and take no room on disk.
        if data != bytes(length):
            core.seek(offset + done)
            core.write(data)


class Command(gdb.Command):  # type: ignore[misc]
    """Saves a core file that holds the live objects of Backstop's allocators.

    Usage: backstop-gcore FILE
    """

    def invoke(self, path: str, _from_terminal: bool) -> None:
        if not path:
            raise gdb.GdbError("usage: backstop-gcore FILE")
        gdb.execute(f"gcore {path}")
        with open(path, "r+b") as core:
            for offset, address, size in segments(core):
                copy(core, offset, address, size, STEP)
        print(f"Filled in the readable pages of {path}")


Command("backstop-gcore", gdb.COMMAND_FILES)
