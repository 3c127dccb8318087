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

from .flagsets import FlagSet
from .suite import Program
from .support import BenchmarkError, capture, digest, file_digest, tail

_TIME_LIMIT = 120


@dataclasses.dataclass(frozen=True)
class Usage:
    seconds: float
    peak_bytes: int


class Launcher:
    """Runs one command at a time on one CPU, through launch.c."""

    def __init__(self, clang: str, folder: Path, cpu: int) -> None:
        self._path = folder / "launch"
        self._report = folder / "launch.report"
        self._errors = folder / "launch.stderr"
        self._cpu = cpu
        self.output = folder / "launch.stdout"
        capture([clang, "-O2", Path(__file__).with_name("launch.c"), "-o", self._path])

    def start(
        self, words: Sequence[str], cwd: Path, stdin: Path = Path(os.devnull)
    ) -> subprocess.Popen[bytes]:
        """`words` are any NAME=VALUE settings, an absolute path and its arguments."""
        self._report.unlink(missing_ok=True)
        with (
            stdin.open("rb") as source,
            self.output.open("wb") as output,
            self._errors.open("wb") as errors,
        ):
            return subprocess.Popen(
                [self._path, self._report, str(self._cpu), str(_TIME_LIMIT), *words],
                cwd=cwd,
                env={"LC_ALL": "C", "HOME": str(cwd), "PATH": os.defpath},
                stdin=source,
                stdout=output,
                stderr=errors,
            )

    def errors(self) -> str:
        return self._errors.read_text(errors="replace")

    def finish(
        self, process: subprocess.Popen[bytes], what: str, expected: int = 0
    ) -> Usage:
        code = process.wait()
        if code == 0:
            status, microseconds, kilobytes = map(int, self._report.read_text().split())
            code = os.waitstatus_to_exitcode(status)
            if code == expected:
                return Usage(microseconds / 1e6, kilobytes * 1024)
        how = f"died of signal {-code}" if code < 0 else f"exited with status {code}"
        raise BenchmarkError(f"{what} {how}{tail(self.errors())}")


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
        while arguments and re.match(r"[A-Z_][A-Z0-9_]*=", arguments[0]):
            settings.append(arguments.pop(0))
        if flag_set.preloads:
            settings.append("LD_PRELOAD=" + ":".join(map(str, flag_set.preloads)))
        return [*settings, str(executable), *arguments]

    def run(self, executable: Path, flag_set: FlagSet) -> Usage:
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
        )
        if program.client:
            usage, output = self._drive_server(process, what)
        else:
            usage = launcher.finish(process, what)
            written = self._folder / program.output if program.output else None
            output = (written or launcher.output).read_bytes()
        # The loader only warns, and the run would pass for a measurement of the library.
        if "cannot be preloaded" in launcher.errors():
            raise BenchmarkError(f"{what}:{tail(launcher.errors())}")
        self._check(output, what)
        return usage

    def _drive_server(
        self, server: subprocess.Popen[bytes], what: str
    ) -> tuple[Usage, bytes]:
        try:
            output = capture(self._script(self.program.client), cwd=self._folder)
        finally:
            # If the server has failed, that is the error to show, not the client's.
            server.terminate()
            usage = self._launcher.finish(server, what, expected=-signal.SIGKILL)
        return usage, output.encode()

    def _check(self, output: bytes, what: str) -> None:
        if self.program.ignore:
            output = re.sub(self.program.ignore.encode(), b"", output, flags=re.M)
        if self._expected is None:
            if not output:
                raise BenchmarkError(f"{what} wrote nothing, so nothing can be checked")
            self._expected = output
        elif output != self._expected:
            expected = self._folder / "expected.out"
            actual = self._folder / "actual.out"
            expected.write_bytes(self._expected)
            actual.write_bytes(output)
            raise BenchmarkError(
                f"the output of {what} differs from the plain build's; "
                f"compare {expected} with {actual}"
            )
