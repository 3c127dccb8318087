"""Runs a program on its workload, measures it and checks what it wrote."""

import dataclasses
import os
import re
import shlex
import shutil
import signal
import subprocess
from collections.abc import Sequence
from pathlib import Path

from harness.common.cache import digest, file_digest
from harness.common.errors import HarnessError, tail
from harness.common.processes import capture

from .flagsets import SETTING, FlagSet
from .machine import mapping_bytes
from .suite import Program

_TIME_LIMIT = 120
_SAMPLING_TIME_LIMIT = 600


class RunError(HarnessError):
    """A program went wrong. `how` is short, and names no local path."""

    def __init__(self, what: str, how: str, details: str) -> None:
        super().__init__(f"{what} {how}{details}")
        self.how = how


@dataclasses.dataclass(frozen=True)
class Usage:
    seconds: float
    elapsed_seconds: float
    peak_bytes: int
    true_bytes: int  # 0 unless the run was sampled.


class Launcher:
    """Runs one command at a time through launch.c, on the first of `cpus`."""

    def __init__(self, clang: str, folder: Path, cpus: Sequence[int]) -> None:
        self._path = folder / "launch"
        self._report = folder / "launch.report"
        self._errors = folder / "launch.stderr"
        self._cpus = cpus
        self.output = folder / "launch.stdout"
        sources = map(Path(__file__).with_name, ("launch.c", "footprint.c"))
        capture([clang, "-O2", *sources, "-o", self._path])

    def start(
        self,
        words: Sequence[str],
        cwd: Path,
        stdin: Path = Path(os.devnull),
        cpus: int = 1,
        sampled: bool = False,
    ) -> subprocess.Popen[bytes]:
        """`words` are any NAME=VALUE settings, an absolute path and its arguments."""
        self._report.unlink(missing_ok=True)
        options = [
            ",".join(map(str, self._cpus[:cpus])),
            str(_SAMPLING_TIME_LIMIT if sampled else _TIME_LIMIT),
            str(mapping_bytes() if sampled else 0),
        ]
        with (
            stdin.open("rb") as source,
            self.output.open("wb") as output,
            self._errors.open("wb") as errors,
        ):
            return subprocess.Popen(
                [self._path, self._report, *options, *words],
                cwd=cwd,
                env={"LC_ALL": "C", "HOME": str(cwd), "PATH": os.defpath},
                stdin=source,
                stdout=output,
                stderr=errors,
            )

    def finish(
        self, process: subprocess.Popen[bytes], what: str, expected: int = 0
    ) -> Usage:
        launched = process.wait() == 0
        errors = self._errors.read_text(errors="replace")
        if not launched:
            raise HarnessError(f"{what} could not be measured{tail(errors)}")
        # The loader only warns if it cannot preload a library, and runs without it.
        if "cannot be preloaded" in errors:
            raise HarnessError(f"{what}:{tail(errors)}")
        status, cpu, elapsed, *peaks = map(int, self._report.read_text().split())
        code = os.waitstatus_to_exitcode(status)
        if code == expected:
            return Usage(cpu / 1e6, elapsed / 1e6, *peaks)
        raise RunError(what, describe_failure(code, errors), tail(errors))


def describe_failure(code: int, errors: str) -> str:
    """How a program ended, with the headline of an allocator's report, if any."""
    if overtime := re.search(r"ran for over \d+ seconds", errors):
        return overtime[0]
    how = f"died of signal {-code}" if code < 0 else f"exited with status {code}"
    if report := re.search(r"ERROR: (.*?)(\.?$| (on|at) (\w+ )*0x)", errors, re.M):
        how += ": " + re.sub(r"/\S*/", "", report[1])[:200]
    return how


class Workload:
    """A program's inputs, in a folder of their own, and its expected output."""

    def __init__(self, program: Program, folder: Path, launcher: Launcher) -> None:
        self.program = program
        self._folder = folder
        self._launcher = launcher
        self._expected: bytes | None = None
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        capture(self._script(program.setup), cwd=folder)
        self._inputs = sorted(folder.rglob("*"))
        self.key = digest(
            [program.run, program.stdin, program.client],
            [file_digest(path) for path in self._inputs if path.is_file()],
        )

    def _script(self, text: str) -> list[str]:
        return ["env", f"HERE={self.program.home}", "sh", "-ec", text]

    def _words(self, executable: Path, flag_set: FlagSet) -> list[str]:
        arguments = shlex.split(self.program.run)
        settings = []
        while arguments and SETTING.match(arguments[0]):
            settings.append(arguments.pop(0))
        return [*settings, *flag_set.environment, str(executable), *arguments]

    def shell_command(self, executable: Path, flag_set: FlagSet) -> str:
        """Returns a shell command that repeats a run, on any CPU and unchecked."""
        command = shlex.join(["env", "LC_ALL=C", *self._words(executable, flag_set)])
        if self.program.stdin:
            command += f" <{shlex.quote(self.program.stdin)}"
        if self.program.client:
            client = shlex.join(self._script(self.program.client))
            command = f"{{ {command} & {client}; kill $!; wait; }}"
        return f"(cd {shlex.quote(str(self._folder))} && {command})"

    def run(self, executable: Path, flag_set: FlagSet, sampled: bool = False) -> Usage:
        """The first run, which must be the plain build's, sets the expected output."""
        program, launcher = self.program, self._launcher
        what = f"{program.name} ({flag_set.name})"
        for path in set(self._folder.rglob("*")).difference(self._inputs):
            if not path.is_dir():
                path.unlink()
        process = launcher.start(
            self._words(executable, flag_set),
            self._folder,
            self._folder / (program.stdin or os.devnull),
            program.cpus,
            sampled,
        )
        if program.client:
            usage, output = self._drive_server(process, what)
        else:
            usage = launcher.finish(process, what)
            written = self._folder / program.output if program.output else None
            output = (written or launcher.output).read_bytes()
        self._check(output, what, flag_set)
        return usage

    def _drive_server(
        self, server: subprocess.Popen[bytes], what: str
    ) -> tuple[Usage, bytes]:
        try:
            output = capture(self._script(self.program.client), cwd=self._folder)
        except HarnessError as error:
            raise RunError(what, "did not satisfy its client", f": {error}") from error
        finally:
            # If the server has failed, that is the error to show, not the client's.
            server.terminate()
            usage = self._launcher.finish(server, what, expected=-signal.SIGKILL)
        return usage, output.encode()

    def _check(self, output: bytes, what: str, flag_set: FlagSet) -> None:
        if self.program.ignore:
            output = re.sub(self.program.ignore.encode(), b"", output, flags=re.M)
        if self._expected is None:
            if not output:
                raise HarnessError(f"{what} wrote nothing, so nothing can be checked")
            self._expected = output
        elif output != self._expected:
            # Both outputs are saved outside the inputs' folder, which each run cleans.
            kept = self._folder.with_name(f"{self.program.name}@{flag_set.name}")
            kept.mkdir(exist_ok=True)
            expected, actual = kept / "expected.out", kept / "actual.out"
            expected.write_bytes(self._expected)
            actual.write_bytes(output)
            raise RunError(
                what,
                "did not give the plain build's output",
                f"; compare {expected} with {actual}",
            )
