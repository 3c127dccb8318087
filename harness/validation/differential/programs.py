"""Where the programs come from: Csmith, GCC's torture tests, llvm-stress, a file, or
the generator of programs with signals, threads, exceptions and libraries.

A program's name, such as `csmith:7`, is enough to make it again.
"""

import dataclasses
import functools
import random
import re
import shutil
import tempfile
from pathlib import Path

from harness.common.cache import file_digest, locked
from harness.common.errors import HarnessError
from harness.common.files import write_atomically
from harness.common.output import progress
from harness.common.processes import capture
from harness.common.sources import Sources, unpack

from . import recipes
from .configurations import Bias
from .generator.program import FEATURES, Generated, generate
from .recipes import Recipe, Step

# These options keep a program to a few hundred lines. In the same time, many small
# programs find more faults than a few large ones.
_CSMITH_OPTIONS = (
    "--concise --no-argc --inline-function --max-funcs 6 --max-block-depth 3 "
    "--max-expr-complexity 6 --max-array-dim 2 --max-array-len-per-dim 8"
).split()
_CSMITH_HEADERS = Path("/usr/include/csmith")

_TORTURE_FOLDER = "gcc/testsuite/gcc.c-torture/execute"
# Some tests include files from gcc.dg.
_TORTURE_MEMBERS = [_TORTURE_FOLDER, "gcc/testsuite/gcc.dg"]
_OLD_C = [
    "-Wno-implicit-int",
    "-Wno-implicit-function-declaration",
    "-Wno-int-conversion",
    "-Wno-incompatible-pointer-types",
    "-Wno-return-mismatch",
]
_DIRECTIVE = re.compile(
    r'dg-(?:additional-)?options\s+(?:\{\s*)?"([^"]*)"[\s}]*\}\s*\*/'
)
# These options of a test change what its code means. The rest steer GCC's passes.
_MEANINGFUL = re.compile(
    r"-std=\w+|-f(wrapv|gnu89-inline|exceptions|instrument-functions|fast-math"
    r"|no-strict-(aliasing|overflow)|no-builtin[-\w]*|no-trapping-math|common)"
)

_STRESS_SIZES = (50, 150, 400)
_STRESS_MAIN = """
define i32 @main() {{
  call void @autogen_SD{seed}(ptr null, ptr null, ptr null, i32 0, i64 0, i8 0)
  ret i32 0
}}
"""


@dataclasses.dataclass(frozen=True)
class Suite:
    configurations: int  # How many are drawn for each program by default.
    level: str  # The optimisation level of each program's reference build.
    runs: bool = True
    lto: bool = True


SUITES = {
    "csmith": Suite(8, "-O0"),
    # Some torture tests link only when they are optimised.
    "torture": Suite(2, "-O2"),
    # llvm-stress's code has undefined behaviour, so it is not run, and LTO would
    # delete it.
    "stress": Suite(4, "-O0", runs=False, lto=False),
    **dict.fromkeys(FEATURES, Suite(8, "-O0")),
    "file": Suite(8, "-O0"),
}


_NUMBERED = ["csmith", "stress", *FEATURES]


@dataclasses.dataclass(frozen=True)
class Program:
    suite: str
    key: str

    def __str__(self) -> str:
        return f"{self.suite}:{self.key}"

    @property
    def generated(self) -> Generated | None:
        return generate(self.suite, int(self.key)) if self.suite in FEATURES else None

    @property
    def bias(self) -> Bias:
        return recipes.generated_bias(self.generated) if self.generated else Bias()

    @functools.cached_property
    def folder(self) -> Path:
        """The program's place in the work folder. It changes with the sources."""
        if self.generated:
            version = recipes.generated_digest(self.generated)
            return Path(self.suite, f"{self.key}-{version}")
        if self.suite != "file":
            return Path(self.suite, self.key)
        path = Path(self.key)
        return Path(self.suite, f"{path.stem}-{file_digest(path)[:16]}")


class Programs:
    def __init__(self, sources: Sources, cache: Path, clang: Path) -> None:
        self._sources = sources
        self._cache = cache
        self._stress = clang.resolve().with_name("llvm-stress")

    def named(self, name: str) -> Program:
        suite, _, key = name.partition(":")
        if suite in _NUMBERED and re.fullmatch("[0-9]{1,9}", key):
            return Program(suite, str(int(key)))
        if suite == "torture":
            if key not in self._torture_tests:
                raise HarnessError(f"GCC has no torture test '{key}'")
            return Program(suite, key)
        if suite == "file":
            if not Path(key).is_file():
                raise HarnessError(f"'{key}' is not a file")
            return Program(suite, str(Path(key).resolve()))
        raise HarnessError(
            f"'{name}' is not torture:TEST, file:PATH, or SUITE:NUMBER for one of "
            + ", ".join(_NUMBERED)
        )

    def sample(self, suite: str, count: int, seed: int) -> list[Program]:
        """Draws programs. With the same seed, a larger count draws a superset."""
        rng = random.Random(f"{seed} {suite}")
        if suite == "torture":
            keys = rng.sample(self._torture_tests, len(self._torture_tests))[:count]
        else:
            keys = [str(rng.randrange(10**9)) for _ in range(count)]
        return [Program(suite, key) for key in dict.fromkeys(keys)]

    def recipe(self, program: Program, work: Path, binary: Path) -> Recipe:
        """Returns how to build `binary`, and writes generated sources under `work`."""
        home = work / program.folder
        if program.generated:
            recipes.write_sources(program.generated, home)
            return recipes.generated_recipe(program.generated, work, home, binary)
        step = Step(binary, [*self._arguments(program, home), "-lm"])
        return Recipe([step], [binary] if SUITES[program.suite].runs else [])

    def _arguments(self, program: Program, folder: Path) -> list[str]:
        if program.suite == "csmith":
            return self._csmith(program.key, folder)
        if program.suite == "stress":
            return self._llvm_stress(int(program.key), folder)
        if program.suite == "torture":
            return self._torture(program.key)
        return [program.key]

    def _csmith(self, seed: str, folder: Path) -> list[str]:
        if not shutil.which("csmith") or not _CSMITH_HEADERS.is_dir():
            raise HarnessError("install the packages csmith and libcsmith-dev")
        source = folder / "program.c"
        if not source.exists():
            # Csmith also leaves a file in its working directory.
            command = ["csmith", "--seed", seed, *_CSMITH_OPTIONS]
            write_atomically(source, capture(command, cwd=folder))
        return [f"-I{_CSMITH_HEADERS}", str(source)]

    def _llvm_stress(self, seed: int, folder: Path) -> list[str]:
        source = folder / "program.ll"
        if not source.exists():
            size = _STRESS_SIZES[seed % len(_STRESS_SIZES)]
            code = capture([self._stress, f"-seed={seed}", f"-size={size}"])
            write_atomically(source, code + _STRESS_MAIN.format(seed=seed))
        return ["-Xclang", "-disable-llvm-passes", str(source)]

    def _torture(self, name: str) -> list[str]:
        source = self._torture_folder / f"{name}.c"
        wanted = " ".join(_DIRECTIVE.findall(source.read_text(errors="replace")))
        options = [word for word in wanted.split() if _MEANINGFUL.fullmatch(word)]
        files = [source]
        if source.parent.name == "builtins":
            files += [source.with_stem(f"{source.stem}-lib")]
            files += [source.parent / "lib/main.c"]
        return [*_OLD_C, *options, *map(str, files)]

    @functools.cached_property
    def _torture_tests(self) -> list[str]:
        root = self._torture_folder
        found = [*root.glob("*.c"), *root.glob("ieee/*.c"), *root.glob("builtins/*.c")]
        names = (str(path.relative_to(root).with_suffix("")) for path in found)
        return sorted(name for name in names if not name.endswith("-lib"))

    @functools.cached_property
    def _torture_folder(self) -> Path:
        """Unpacks the tests. Debian's tarball of GCC has upstream's tarball inside."""
        tarball = self._sources.tarball("gcc-12")
        tree = self._cache / "torture" / file_digest(tarball)[:16]
        with locked(tree):
            if not tree.exists():
                progress("unpacking GCC's torture tests")
                with tempfile.TemporaryDirectory(dir=tree.parent) as scratch:
                    unpack(tarball, Path(scratch), ["gcc-*.tar.*"])
                    inner = next(Path(scratch).glob("gcc-*.tar.*"))
                    unpack(inner, Path(scratch, "tree"), _TORTURE_MEMBERS)
                    Path(scratch, "tree").rename(tree)
        return tree / _TORTURE_FOLDER
