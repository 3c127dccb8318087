"""Builds one project with one set of flags, and runs its tests."""

import os
import shlex
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from harness.support import BenchmarkError, capture, digest, file_digest, progress, tail
from harness.toolchain import Compiler

from .outcomes import Outcomes, read_outcomes
from .table import Project

# The tests run as an ordinary user with a loopback of their own. So they reach no
# other host, need no free ports, and leave no process behind.
_ISOLATE = [
    *"unshare --map-user=1000 --map-group=1000 --keep-caps".split(),
    *"--net --pid --mount-proc --fork --kill-child sh -ec".split(),
    'ip link set lo up; setpriv --ambient-caps=-all --inh-caps=-all "$@"; exit',
    "isolate",
]


def check_isolation() -> None:
    try:
        capture([*_ISOLATE, "true"])
    except (BenchmarkError, FileNotFoundError) as error:
        raise BenchmarkError(
            f"the tests need user namespaces, util-linux and iproute2: {error}"
        ) from error


class Trial:
    def __init__(
        self,
        project: Project,
        tarball: Path,
        name: str,
        flags: Sequence[str],
        compiler: Compiler,
        cache: Path,
        jobs: int,
    ) -> None:
        self.project = project
        self.name = name
        self._tarball = tarball
        key = digest(file_digest(tarball), project.build, flags, compiler.identity)
        self.folder = cache / "projects" / project.name / key
        self.tree = self.folder / "tree"
        self.log = self.folder / "test.log"
        self._environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.folder),
            "HERE": str(project.home),
            "LC_ALL": "C.UTF-8",
            "CC": shlex.join([*compiler.c, *flags]),
            "CXX": shlex.join([*compiler.cxx, *flags]),
            "JOBS": str(jobs),
        }

    def _run(self, command: Sequence[str], log: Path, timeout: int | None) -> int:
        with log.open("w") as file:
            return subprocess.run(
                command,
                cwd=self.tree,
                env=self._environment,
                stdin=subprocess.DEVNULL,
                stdout=file,
                stderr=file,
                timeout=timeout,
                check=False,
            ).returncode

    def build(self) -> None:
        built = self.folder / "built"
        if built.exists():
            return
        progress(f"building {self.project.name} ({self.name})")
        shutil.rmtree(self.folder, ignore_errors=True)
        self.tree.mkdir(parents=True)
        unpack = ["--strip-components=1", "--no-same-owner"]
        capture(["tar", "-xf", self._tarball.resolve(), *unpack], cwd=self.tree)
        log = self.folder / "build.log"
        if self._run(["sh", "-exc", self.project.build], log, None):
            raise BenchmarkError(
                f"{self.project.name} ({self.name}) failed to build; see {log}"
                + tail(log.read_text(errors="replace"))
            )
        built.touch()

    def binaries(self) -> list[Path]:
        found: set[Path] = set()
        for pattern in self.project.binaries.split():
            if not (matches := {path.resolve() for path in self.tree.glob(pattern)}):
                raise BenchmarkError(f"the build in {self.tree} made no {pattern}")
            found |= matches
        return sorted(found)

    def test(self, timeout: int, again: bool) -> Outcomes:
        tested, recipe = self.folder / "tested", digest(self.project.test)
        if again or not tested.exists() or tested.read_text() != recipe:
            progress(f"testing {self.project.name} ({self.name})")
            tested.unlink(missing_ok=True)
            if self.project.junit:
                (self.tree / self.project.junit).unlink(missing_ok=True)
            try:
                # The status says little, as some tests may fail unprotected too.
                self._run([*_ISOLATE, "sh", "-c", self.project.test], self.log, timeout)
            except subprocess.TimeoutExpired as error:
                raise BenchmarkError(
                    f"the tests of {self.project.name} ({self.name}) took over "
                    f"{timeout} seconds; see {self.log}"
                ) from error
            tested.write_text(recipe)
        return read_outcomes(self.project, self.tree, self.log)
