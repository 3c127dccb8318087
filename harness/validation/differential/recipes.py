"""How a program is built and run, whichever compiler and flags are used."""

import dataclasses
import functools
from pathlib import Path

from harness.common.cache import digest, file_digest
from harness.common.files import write_atomically

from . import configurations
from .generator.graph import Part
from .generator.program import Generated, Hiding, Linkage

_HOST = Path(__file__).resolve().parent / "host"
_LIBRARY = "libother.so"
_VERSION_SCRIPT = "hidden.map"


@dataclasses.dataclass(frozen=True)
class Step:
    """One command of the compiler."""

    output: Path
    arguments: list[str]
    cxx: bool = False


@dataclasses.dataclass(frozen=True)
class Recipe:
    steps: list[Step]  # These are built with the flags of a configuration.
    run: list[str | Path]  # It is empty if the program cannot be run.
    # These are built before them by stock Clang, once for all configurations.
    fixed: list[Step] = dataclasses.field(default_factory=list)


@functools.cache
def _host_digest() -> str:
    return digest([file_digest(path) for path in sorted(_HOST.glob("*.[ch]"))])


def generated_digest(program: Generated) -> str:
    protected = [program.main.protected, program.other.protected]
    layout = [program.linkage.name, program.hiding.name, program.shared_host]
    return digest(_host_digest(), program.sources, protected, layout)


def generated_bias(program: Generated) -> configurations.Bias:
    """Rules out the flags that the program cannot be built with, or be correct with."""
    excluded = set()
    in_library = program.linkage is not Linkage.OBJECT
    protects_library = in_library and program.other.protected
    if in_library or program.shared_host:
        excluded |= set(configurations.STATIC)
    if protects_library:
        excluded.add(configurations.NO_PIC)
    # Only an executable has an allocator, and it must not hide that from libc.
    if (in_library and not program.main.protected) or program.hiding is not Hiding.NONE:
        excluded |= set(configurations.ALLOCATORS)
    # dlopen cannot put data that is aligned to a page in glibc's static reserve.
    if program.linkage is Linkage.LOADED and program.other.thread_alignment > 64:
        excluded.add("-static-libsan")
    if program.unwinds:
        excluded.add(configurations.NO_UNWIND_TABLES)
    # That layout requires unprotected code to call __backstop_note_stack.
    if program.has_unprotected_local_stack:
        excluded.add(configurations.TRADITIONAL)
    # Signals and unwinders bear most on the split stack, so it is drawn more often.
    weights = dict.fromkeys(excluded, 0.0) | {"-fsanitize=splitstack": 6}
    return configurations.Bias(weights, library=protects_library)


def write_sources(program: Generated, home: Path) -> None:
    files = program.sources | {_VERSION_SCRIPT: "{ local: *; };\n"}
    for name, text in files.items():
        if not (home / name).exists():
            write_atomically(home / name, text)


def _host_step(work: Path, shared: bool) -> Step:
    # A handler must not have to allocate the host's thread-local data.
    flags = ["-O2", "-fPIC", "-ftls-model=initial-exec"]
    flags += ["-shared", "-Wl,-z,now"] if shared else ["-r"]
    output = work / "host" / _host_digest() / ("libhost.so" if shared else "host.o")
    return Step(output, [*flags, *map(str, sorted(_HOST.glob("*.c")))])


def generated_recipe(
    program: Generated, work: Path, home: Path, binary: Path
) -> Recipe:
    """`home` holds the sources and the unprotected parts, and `work` the host."""
    main, other = program.main, program.other
    host = _host_step(work, program.shared_host)
    fixed = [host]
    steps: list[Step] = []

    def source(part: Part) -> list[str]:
        language = "c++" if part.cxx else "c"
        flags = [f"-I{_HOST}", *["-fexceptions"] * program.exceptions]
        return [*flags, "-x", language, str(home / part.file), "-x", "none"]

    def source_or_object(part: Part) -> list[str]:
        if part.protected:
            return source(part)
        built = home / f"{part.name}.o"
        fixed.append(Step(built, ["-O1", "-fPIC", "-c", *source(part)]))
        return [str(built)]

    link = [str(host.output), "-pthread"]
    link += {
        Hiding.NONE: [],
        Hiding.VERSION_SCRIPT: [f"-Wl,--version-script={home / _VERSION_SCRIPT}"],
        Hiding.EXCLUDE_LIBS: ["-Wl,--exclude-libs=ALL"],
    }[program.hiding]
    if program.linkage is Linkage.OBJECT:
        inputs = [*source_or_object(main), *source_or_object(other)]
        return Recipe(
            [Step(binary, inputs + link, program.exceptions)], [binary], fixed
        )

    shared = ["-fPIC", "-shared", f"-Wl,-soname,{_LIBRARY}", *source(other)]
    library = home / "fixed" / _LIBRARY
    linked = program.linkage is Linkage.LINKED
    # An unprotected executable is linked with this library, and runs with any.
    if not other.protected or (linked and not main.protected):
        fixed.append(Step(library, ["-O1", *shared], other.cxx))
    link_time_library = library
    if other.protected:
        library = binary.with_name(f"{binary.name}-lib") / _LIBRARY
        steps.append(Step(library, shared, other.cxx))
    if linked:
        link.append(str(library if main.protected else link_time_library))
    if main.protected:
        steps.append(Step(binary, source(main) + link, main.cxx))
    else:
        binary = home / "fixed" / "main"
        fixed.append(Step(binary, ["-O1", *source(main), *link], main.cxx))
    return Recipe(steps, ["env", f"LD_LIBRARY_PATH={library.parent}", binary], fixed)
