"""Builds one project with one set of flags, and runs its tests."""

import os
import shlex
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from harness.common.cache import digest, file_digest
from harness.common.errors import HarnessError, tail
from harness.common.output import progress
from harness.common.processes import capture, run_logged
from harness.common.sources import unpack
from harness.common.toolchain import Compiler

from .outcomes import Outcomes, read_outcomes
from .table import Project

# The tests run as an ordinary user with a loopback of their own. So they reach no
# other host, need no free ports, and leave no process behind.
_ISOLATE = [
    *"unshare --map-user=1000 --map-group=1000 --keep-caps".split(),
    *"--net --pid --mount-proc --fork --kill-child sh -ec".split(),
    'ip link set lo up; setpriv --ambient-caps=-all --inh-caps=-all "$@"; exit',
    "isolate",
    # A job in the background starts with SIGINT ignored.
    *"env --default-signal=INT,QUIT".split(),
]


def check_isolation() -> None:
    try:
        capture([*_ISOLATE, "true"])
    except (HarnessError, FileNotFoundError) as error:
        raise HarnessError(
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
        plain: Compiler,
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
            "PLAIN_CC": shlex.join(plain.c),
            "JOBS": str(jobs),
        }

    def build(self) -> None:
        built = self.folder / "built"
        if built.exists():
            return
        progress(f"building {self.project.name} ({self.name})")
        shutil.rmtree(self.folder, ignore_errors=True)
        unpack(self._tarball, self.tree)
        log = self.folder / "build.log"
        if run_logged(
            ["sh", "-exc", self.project.build], self.tree, self._environment, log
        ):
            raise HarnessError(
                f"{self.project.name} ({self.name}) failed to build; see {log}"
                + tail(log.read_text(errors="replace"))
            )
        built.touch()

    def binaries(self) -> list[Path]:
        found: set[Path] = set()
        for pattern in self.project.binaries.split():
            if not (matches := {path.resolve() for path in self.tree.glob(pattern)}):
                raise HarnessError(f"the build in {self.tree} made no {pattern}")
            found |= matches
        return sorted(found)

    def test(self, timeout: int, again: bool) -> Outcomes:
        tested, recipe = self.folder / "tested", digest(self.project.test)
        if again or not tested.exists() or tested.read_text() != recipe:
            progress(f"testing {self.project.name} ({self.name})")
            tested.unlink(missing_ok=True)
            if self.project.junit:
                (self.tree / self.project.junit).unlink(missing_ok=True)
            command = [*_ISOLATE, "sh", "-c", self.project.test]
            try:
                # The status says little, as some tests may fail unprotected too.
                run_logged(command, self.tree, self._environment, self.log, timeout)
            except subprocess.TimeoutExpired as error:
                raise HarnessError(
                    f"the tests of {self.project.name} ({self.name}) took over "
                    f"{timeout} seconds; see {self.log}"
                ) from error
            tested.write_text(recipe)
        return read_outcomes(self.project, self.tree, self.log)
