"""Builds a program with one set of flags, and records how.

A recipe sees only $CC and $CXX. They are scripts that drop the optimisation,
debugging and hardening flags which the program's own build adds, append ours,
and log the command. The log serves for linking again and for timing compiles.

A build with a profile runs the recipe twice, first with instrumentation. Both
happen in one folder, since a profile names a static function by its file's path.
"""

import dataclasses
import json
import os
import shlex
import shutil
from pathlib import Path

from harness.common.cache import digest, file_digest, locked
from harness.common.errors import HarnessError, tail
from harness.common.files import write_atomically
from harness.common.output import progress
from harness.common.processes import capture, run_logged
from harness.common.toolchain import Compiler

from .flagsets import COMMON_FLAGS, FlagSet
from .origins import Origin
from .suite import Program
from .training import Training

# Raise this when a change here alters what a build produces.
_CACHE_VERSION = 1

_WRAPPER = """\
#!/bin/sh
output= previous= native=
for argument; do
  shift
  [ "$previous" = -o ] && output=$argument
  previous=$argument
  case $argument in
  -O* | -g | -g[0-3] | -ggdb* | -fstack-protector* | -D_FORTIFY_SOURCE* | -Werror) ;;
  # A configure test that reads its object file passes this, so it must follow ours.
  -fno-lto) native=$argument ;;
  *) set -- "$@" "$argument" ;;
  esac
done
set -- {compiler} "$@" {flags} $native
printf '%s\\0' "$PWD" "$@" '--end of command--' >>{log}/$$
# Keeps the code that LTO generates, so that another layout needs only a link.
[ "${{output##*/}}" = {executable} ] && set -- "$@" -Wl,--lto-obj-path={lto}/code
exec "$@"
"""


@dataclasses.dataclass(frozen=True)
class Command:
    directory: Path
    arguments: list[str]

    @property
    def output(self) -> Path | None:
        if "-o" not in self.arguments[:-1]:
            return None
        return (
            self.directory / self.arguments[self.arguments.index("-o") + 1]
        ).resolve()

    def writing_to(self, output: Path) -> list[str]:
        """Returns the arguments with another output file. Clang obeys the last -o."""
        return [*self.arguments, "-o", str(output)]


class Build:
    def __init__(
        self,
        program: Program,
        origin: Origin,
        flag_set: FlagSet,
        compiler: Compiler,
        cache: Path,
        training: Training | None = None,
    ) -> None:
        self.program = program
        self._origin = origin
        self._training = training
        self.flag_set = flag_set
        self.compiler = compiler
        self.flags = [*COMMON_FLAGS, *flag_set.flags_without_profile]
        self.key = digest(
            _CACHE_VERSION,
            origin.digest,
            program.unpack,
            program.build,
            program.executable,
            [file_digest(program.home / name) for name in program.build_files],
            self.flags,
            compiler.identity,
            *([training.key, training.flags] if training else []),
        )
        self.folder = cache / "builds" / program.name / self.key
        self.tree = self.folder / "tree"
        self.executable = self.tree / program.executable
        self.lto_objects = self.folder / "lto"
        self._record = self.folder / "compile_commands.json"
        self._profile = self.folder / "profile.profdata"

    @property
    def is_cached(self) -> bool:
        return self._record.exists()

    def commands(self) -> list[Command]:
        entries = json.loads(self._record.read_text())
        return [Command(Path(e["directory"]), e["arguments"]) for e in entries]

    def make(self, jobs: int, label: str) -> None:
        with locked(self.folder):
            if self.is_cached:
                return
            progress(f"{label} building {self.program.name} ({self.flag_set.name})")
            shutil.rmtree(self.folder, ignore_errors=True)
            flags = self.flags
            if self._training:
                self._train(self._training, jobs)
                # The profile does not fit configure's tests, which mind a warning.
                flags = [
                    *flags,
                    f"-fprofile-use={self._profile}",
                    "-Wno-backend-plugin",
                ]
            self._run_recipe(flags, jobs)
            self._write_record()

    def _train(self, training: Training, jobs: int) -> None:
        self._run_recipe([*self.flags, *training.flags], jobs)
        training.write_profile(self.executable, self.flag_set, self._profile)
        for folder in (self.tree, self.lto_objects, self.folder / "commands"):
            shutil.rmtree(folder)

    def _unpack(self) -> None:
        self._origin.copy_to(self.tree)
        for name in self.program.build_files:
            shutil.copy(self.program.home / name, self.tree)

    def _write_wrapper(
        self, name: str, compiler: tuple[str, ...], flags: list[str]
    ) -> str:
        path = self.folder / name
        path.write_text(
            _WRAPPER.format(
                compiler=shlex.join(compiler),
                flags=shlex.join(flags),
                executable=shlex.quote(self.executable.name),
                lto=shlex.quote(str(self.lto_objects)),
                log=shlex.quote(str(self.folder / "commands")),
            )
        )
        path.chmod(0o755)
        return str(path)

    def _search_path(self) -> str:
        """Puts Clang's tools first, since an older llvm-ar cannot read its bitcode."""
        found = capture([*self.compiler.c, "-print-prog-name=llvm-ar"]).strip()
        folders = [os.path.dirname(found), os.environ["PATH"]]
        return os.pathsep.join(filter(None, folders))

    def _run_recipe(self, flags: list[str], jobs: int) -> None:
        self._unpack()
        (self.folder / "commands").mkdir()
        self.lto_objects.mkdir()
        environment = {
            "PATH": self._search_path(),
            "LC_ALL": "C",
            "CC": self._write_wrapper("clang", self.compiler.c, flags),
            "CXX": self._write_wrapper("clang++", self.compiler.cxx, flags),
            "MAKEFLAGS": f"-j{jobs}",
            # Configure tests and code generators are built with the flags, and leak.
            "ASAN_OPTIONS": "detect_leaks=0",
        }
        log = self.folder / "build.log"
        status = run_logged(
            ["sh", "-exc", self.program.build], self.tree, environment, log
        )
        what = f"{self.program.name} ({self.flag_set.name})"
        if status != 0:
            needs = " ".join(self.program.needs)
            raise HarnessError(
                f"{what} failed to build; see {log}"
                + tail(log.read_text(errors="replace"))
                + (f"\nIt needs these Debian packages: {needs}" if needs else "")
            )
        if not self.executable.is_file():
            raise HarnessError(f"{what} did not produce {self.executable}")

    def _write_record(self) -> None:
        """Gathers the wrappers' logs. This marks the build as finished."""
        logs = self.folder / "commands"
        entries = []
        for log in sorted(logs.iterdir(), key=lambda path: path.stat().st_mtime_ns):
            for text in os.fsdecode(log.read_bytes()).split("\0--end of command--\0")[
                :-1
            ]:
                directory, *arguments = text.split("\0")
                entries.append({"directory": directory, "arguments": arguments})
        shutil.rmtree(logs)
        write_atomically(self._record, json.dumps(entries, indent=1))
