"""Links a finished build again in other layouts, and measures its code.

Where functions fall relative to cache lines and to each other moves a program's
time by more than the effects sought. Each layout is a seeded shuffle of them.
"""

import struct
from collections.abc import Sequence
from pathlib import Path

from harness.common.cache import locked
from harness.common.errors import HarnessError
from harness.common.processes import capture

from .building import Build, Command

_SHF_EXECINSTR = 4


def _final_link(build: Build) -> Command:
    target = build.executable.resolve()
    links = [command for command in build.commands() if command.output == target]
    if not links:
        raise HarnessError(
            f"{build.program.name}: no $CC or $CXX command wrote {build.executable}"
        )
    link = links[-1]
    generated = sorted(str(p) for p in build.lto_objects.iterdir() if p.stat().st_size)
    if not generated:
        return link
    # LTO's output stands in for the bitcode. Archives stay, for any native
    # members; nothing is left undefined that would pull in their bitcode.
    compiler, *arguments = link.arguments
    kept = [word for word in arguments if not _is_bitcode(link.directory / word)]
    return Command(link.directory, [compiler, *generated, *kept])


def _is_bitcode(path: Path) -> bool:
    if path.suffix != ".o" or not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(4) == b"BC\xc0\xde"


def layout_path(build: Build, seed: int) -> Path:
    # The path is copied to the program's stack. A fixed length keeps the stack's
    # alignment the same for all layouts.
    return build.folder / "layouts" / f"{seed:04}" / build.executable.name


def link_layouts(build: Build, seeds: Sequence[int]) -> None:
    with locked(build.folder):
        missing = [seed for seed in seeds if not layout_path(build, seed).exists()]
        if not missing:
            return
        link = _final_link(build)
        for seed in missing:
            path = layout_path(build, seed)
            path.parent.mkdir(parents=True, exist_ok=True)
            shuffle = f"-Wl,--shuffle-sections=.text*={seed}"
            # With a profile, lld would give the hot functions one order in all layouts.
            shuffle += ",--no-call-graph-profile-sort"
            # lld renames its output into place, so none is ever half written.
            capture([*link.writing_to(path), shuffle], cwd=link.directory)


def code_bytes(path: Path) -> int:
    """The size of an ELF file's executable sections."""
    data = path.read_bytes()
    if not data.startswith(b"\x7fELF\x02"):
        raise HarnessError(f"{path} is not a 64-bit ELF file")
    table, entry_size, count = struct.unpack_from("<Q10xHH", data, 0x28)
    sections = [
        struct.unpack_from("<8xQ16xQ", data, table + index * entry_size)
        for index in range(count)
    ]
    return sum(size for flags, size in sections if flags & _SHF_EXECINSTR)


def fixed_code_bytes(build: Build, scratch: Path) -> int:
    """The code in an empty program with the same flags: start-up and runtime."""
    source = scratch / "empty.c"
    source.write_text("int main(void) { return 0; }\n")
    capture([*build.compiler.c, *build.flags, source, "-o", scratch / "empty"])
    return code_bytes(scratch / "empty")
