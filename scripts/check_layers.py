"""Checks that the sources and the built objects keep to the project's layers.

The rules are those of the architecture page. Includes alone would miss a call
through a weak symbol or a hand-written declaration, so the order of the layers
is also checked on the symbols of the runtime's objects.

It prints one line for each violation. The exit status is 0 if there is none,
1 if there are some, and 2 if the check could not be made.
"""

import argparse
import graphlib
import json
import os
import re
import shlex
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

# A layer of the runtime may use those before it.
LAYERS = ["include", "base", "arch", "os", "core", "services", "mechanisms", "exe"]
TOOLS = ["llvm-passes", "clang-driver", "tools/backstop-verify"]
INCLUDE_PATH = [".", "runtime", "runtime/include", *TOOLS]
# Within these folders, the modules must have an order too.
ORDERED_FOLDERS = ("runtime/base/", "runtime/os/", "runtime/mechanisms/oscar/")
SUFFIXES = {".c", ".cpp", ".def", ".h", ".inc", ".S"}

STRING_OR_COMMENT = re.compile(
    r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'|//[^\n]*|/\*.*?\*/""", re.DOTALL
)
INCLUDE = re.compile(r'^\s*#\s*include\s*["<]([^">]+)', re.MULTILINE)
EXPORT = re.compile(r'\bBACKSTOP_EXPORT\b[^;{="]*?\b(__backstop_\w+)')


@dataclass(frozen=True)
class Confinement:
    """Text that may appear only in the files whose paths match `home`."""

    rule: str
    home: str
    text: str
    advice: str


CONFINEMENTS = [
    Confinement(
        "system-call",
        r"^runtime/(os/|arch/\w+/Syscall\.h)",
        r"\bsys\(|\b(SYS|__NR)_\w+|(?<![\w.])syscall(?=[(;\n\\])|os/linux/\w+",
        "use a function of runtime/os/",
    ),
    Confinement(
        "cpu",
        r"/x86_64/",
        r"\bREG_[A-Z0-9]+\b|\b(gregs|fpregs)\b|__builtin_ia32_\w+"
        r"|<(asm/\w+|cpuid|\w+intrin)\.h>|\b47\b|^\s*\.macro\b"
        # Every CPU takes an empty statement, a directive and a symbol's name.
        r'|\b(asm|__asm__)(\s+(volatile|__volatile__))?\s*\(\s*"[^"._]',
        "move it to an x86_64 folder",
    ),
    Confinement(
        "glibc",
        r"^runtime/os/glibc/",
        r"\b(__libc_|_IO_|_dl_|_rtld_|__pthread_|__rlimit_)\w*"
        r"|\b__(curbrk|environ|register_atfork|sigaction|sigprocmask|val)\b",
        "name it in runtime/os/glibc/",
    ),
]


@dataclass(frozen=True, order=True)
class Violation:
    file: str
    rule: str
    message: str


@dataclass(frozen=True)
class Symbol:
    source: str
    name: str
    is_defined: bool
    is_weak: bool


def part_of(file: str) -> str:
    """Names the layer, service, mechanism or tool that a file belongs to."""
    folders = file.split("/")[:-1]
    if folders[:1] == ["runtime"]:
        is_divided = folders[1:2] in (["services"], ["mechanisms"])
        return "/".join(folders[: 3 if is_divided else 2])
    return "/".join(folders[: 2 if folders[:1] == ["tools"] else 1])


def rank_of(part: str) -> int | None:
    folders = part.split("/")
    if folders[0] == "runtime" and len(folders) > 1 and folders[1] in LAYERS:
        return LAYERS.index(folders[1])
    return None


def broken_rule(user: str, used: str) -> str | None:
    """Names the rule that forbids one file to use another, if a rule does."""
    source, target = part_of(user), part_of(used)
    if target in (source, "abi") or (source, target) == ("clang-driver", "llvm-passes"):
        return None
    source_rank, target_rank = rank_of(source), rank_of(target)
    if source_rank is None or target_rank is None:
        return "abi"
    if source_rank == target_rank == LAYERS.index("mechanisms"):
        return "mechanism"
    return "order" if source_rank < target_rank else None


def read_sources(root: Path) -> dict[str, str]:
    """Maps the path of each source file to its text without comments."""

    def blank_comment(match: re.Match[str]) -> str:
        return " " if match[0].startswith("/") else match[0]

    return {
        path.relative_to(root).as_posix(): STRING_OR_COMMENT.sub(
            blank_comment, path.read_text(encoding="utf-8-sig", errors="replace")
        )
        for folder in ["abi", "runtime", *TOOLS]
        for path in sorted((root / folder).rglob("*"))
        if path.suffix in SUFFIXES
    }


def find_includes(sources: dict[str, str]) -> Iterator[tuple[str, str]]:
    for file, text in sources.items():
        for name in INCLUDE.findall(text):
            for folder in [os.path.dirname(file), *INCLUDE_PATH]:
                path = os.path.normpath(os.path.join(folder, name))
                if path in sources:
                    yield file, path
                    break


def check_text(sources: dict[str, str]) -> Iterator[Violation]:
    for file, text in sources.items():
        if not file.startswith("runtime/"):
            continue
        if rank_of(part_of(file)) is None:
            yield Violation(file, "order", "belongs to no layer")
        if file.endswith(".S") and "/x86_64/" not in file:
            yield Violation(file, "cpu", "is assembly; move it to an x86_64 folder")
            continue
        for each in CONFINEMENTS:
            found = re.search(each.text, text, re.MULTILINE)
            if found and not re.search(each.home, file):
                message = f"has '{' '.join(found[0].split())}'; {each.advice}"
                yield Violation(file, each.rule, message)


def check_versions(sources: dict[str, str]) -> Iterator[Violation]:
    """Requires a version of each export, except those of the public headers."""
    public = " ".join(t for f, t in sources.items() if part_of(f) == "runtime/include")
    for file, text in sources.items():
        for name in EXPORT.findall(text):
            if not re.search(r"_v\d+$", name) and not re.search(rf"{name}\b", public):
                yield Violation(file, "version", f"exports {name} without a version")


def check_cycles(uses: Iterable[tuple[str, str]]) -> Iterator[Violation]:
    """Reports one cycle for each folder whose members have no order."""
    graphs: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for user, used in sorted(uses):
        if user != used and os.path.dirname(user) == os.path.dirname(used):
            graph = graphs[os.path.dirname(user)]
            graph[os.path.basename(used)].add(os.path.basename(user))
    for folder, graph in graphs.items():
        try:
            graphlib.TopologicalSorter({k: sorted(graph[k]) for k in graph}).prepare()
        except graphlib.CycleError as error:
            yield Violation(folder, "cycle", " -> ".join(reversed(error.args[1])))


def check_includes(sources: dict[str, str]) -> Iterator[Violation]:
    includes = list(find_includes(sources))
    for user, used in includes:
        if rule := broken_rule(user, used):
            yield Violation(user, rule, f"includes {used}")
    # A module is a header and the source file of the same name.
    yield from check_cycles(
        (os.path.splitext(user)[0], os.path.splitext(used)[0])
        for user, used in includes
        if user.startswith(ORDERED_FOLDERS)
    )
    yield from check_cycles(
        (part_of(user), part_of(used))
        for user, used in includes
        if user.startswith("runtime/services/")
    )


def find_objects(root: Path, build: Path) -> dict[str, str]:
    """Maps the path of each of the runtime's objects to that of its source."""
    objects = {}
    for entry in json.loads((build / "compile_commands.json").read_bytes()):
        source = Path(entry["directory"], entry["file"]).resolve()
        words = shlex.split(entry["command"])
        output = Path(entry["directory"], words[words.index("-o") + 1]).resolve()
        # The fuzzers compile some of these sources again, outside runtime/.
        if source.is_relative_to(root) and output.is_relative_to(build / "runtime"):
            objects[str(output)] = source.relative_to(root).as_posix()
    if not objects:
        raise ValueError(f"{build} builds nothing of {root / 'runtime'}")
    return objects


def read_symbols(objects: dict[str, str], nm: str) -> Iterator[Symbol]:
    """Yields Backstop's own symbols. The rest are libc's, even if interposed."""
    command = [nm, "--extern-only", "--demangle", "--print-file-name", *objects]
    listing = subprocess.run(command, check=True, text=True, stdout=subprocess.PIPE)
    for line in listing.stdout.splitlines():
        match = re.fullmatch(r"(.*): +[0-9a-f]* (\S) (.*)", line)
        if match and "backstop" in match[3]:
            path, kind, name = match.groups()
            yield Symbol(objects[path], name, kind not in "Uvw", kind in "VWvw")


def check_symbols(symbols: list[Symbol], sources: Iterable[str]) -> Iterator[Violation]:
    definitions = defaultdict(list)
    for symbol in symbols:
        if symbol.is_defined:
            definitions[symbol.name].append(symbol)
    mechanisms = {part_of(f) for f in sources if f.startswith("runtime/mechanisms/")}

    for symbol in symbols:
        user, name = symbol.source, symbol.name
        if symbol.is_defined:
            for other in definitions[name] if symbol.is_weak else []:
                if not other.is_weak and broken_rule(user, other.source):
                    message = f"lets {other.source} override {name}"
                    yield Violation(user, "weak", message)
            continue
        homes = [each.source for each in definitions[name]]
        # The compiler or a linker script defines the others. Their names tell
        # which mechanism they belong to.
        homes = homes or [
            f"{part}/"
            for part in mechanisms
            if name.startswith(f"__backstop_{os.path.basename(part)}_")
        ]
        rules = [rule for home in homes if (rule := broken_rule(user, home))]
        # Mechanisms that are alternatives, as the allocators are, implement one
        # interface, and the service that calls it knows none of them.
        is_interface = not symbol.is_weak and len(set(map(part_of, homes))) > 1
        if homes and len(rules) == len(homes) and not is_interface:
            yield Violation(user, rules[0], f"uses {name} of {homes[0]}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="the root of the source tree")
    parser.add_argument("build", type=Path, help="a build tree with the runtime built")
    parser.add_argument("--nm", default="llvm-nm", help="the llvm-nm to run")
    args = parser.parse_args()
    root, build = args.source.resolve(), args.build.resolve()
    try:
        sources = read_sources(root)
        symbols = list(read_symbols(find_objects(root, build), args.nm))
    except subprocess.CalledProcessError:
        parser.error(f"cannot read the runtime's objects; is {build} built?")
    except (OSError, ValueError, KeyError) as error:
        parser.error(str(error))
    violations = {
        *check_text(sources),
        *check_includes(sources),
        *check_versions(sources),
        *check_symbols(symbols, sources),
    }
    for each in sorted(violations):
        print(f"{each.file}: error: {each.message} [{each.rule}]")
    return 1 if violations else 0


if __name__ == "__main__":
    sys.exit(main())
