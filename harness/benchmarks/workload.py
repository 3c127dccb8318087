"""Runs the builds of a program on its inputs, and checks what they wrote."""

import os
import re
import shlex
import shutil
import signal
from collections.abc import Mapping
from pathlib import Path

from harness.common.cache import digest, file_digest
from harness.common.errors import HarnessError
from harness.common.processes import capture

from .flagsets import SETTING, FlagSet
from .running import Gate, Launcher, Run, RunError, Usage
from .suite import Program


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
        if not (folder / program.stdin).exists():
            raise HarnessError(
                f"{program.name}: 'setup' did not make {program.stdin}, which 'stdin' names"
            )
        inputs = sorted(folder.rglob("*"))
        self._inputs = {path.relative_to(folder) for path in inputs}
        self._copies: list[Path] = []
        self.key = digest(
            [program.run, program.stdin, program.client],
            [file_digest(path) for path in inputs if path.is_file()],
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
        run = self._start(executable, flag_set, self._folder, sampled=sampled)
        return self._finish(run, flag_set, self._folder)

    def run_together(
        self, executables: Mapping[FlagSet, Path]
    ) -> dict[FlagSet, Usage | RunError]:
        """Starts the builds at the same moment, each on its own copy of the inputs."""
        folders = dict(zip(executables, self._copy(len(executables)), strict=False))
        with Gate(len(executables)) as gate:
            runs = {
                flag_set: self._start(executable, flag_set, folders[flag_set], gate)
                for flag_set, executable in executables.items()
            }
        # Checking waits for the last run, since it would disturb the others.
        for run in runs.values():
            run.process.wait()
        outcomes: dict[FlagSet, Usage | RunError] = {}
        for flag_set, run in runs.items():
            try:
                outcomes[flag_set] = self._finish(run, flag_set, folders[flag_set])
            except RunError as error:
                outcomes[flag_set] = error
        return outcomes

    def _copy(self, count: int) -> list[Path]:
        """Returns at least `count` copies of the inputs, with paths of one length."""
        for number in range(len(self._copies), count):
            # A program may make a URL of its path, so this mark must be safe in one.
            copy = self._folder.with_name(f"{self._folder.name}~{number:03}")
            shutil.rmtree(copy, ignore_errors=True)
            self._copies.append(shutil.copytree(self._folder, copy, symlinks=True))
        return self._copies

    def _start(
        self,
        executable: Path,
        flag_set: FlagSet,
        folder: Path,
        gate: Gate | None = None,
        sampled: bool = False,
    ) -> Run:
        for path in list(folder.rglob("*")):
            if path.relative_to(folder) not in self._inputs and not path.is_dir():
                path.unlink()
        return self._launcher.start(
            self._words(executable, flag_set),
            folder,
            stdin=folder / (self.program.stdin or os.devnull),
            cpus=self.program.cpus,
            sampled=sampled,
            gate=gate,
        )

    def _finish(self, run: Run, flag_set: FlagSet, folder: Path) -> Usage:
        program = self.program
        what = f"{program.name} ({flag_set.name})"
        if program.client:
            usage, output = self._drive_server(run, what)
        else:
            usage = run.finish(what)
            written = folder / program.output if program.output else run.output
            if not written.is_file():
                raise RunError(
                    what, f"did not write {program.output}", ", which 'output' names"
                )
            output = written.read_bytes()
        self._check(output, what, flag_set)
        return usage

    def _drive_server(self, server: Run, what: str) -> tuple[Usage, bytes]:
        try:
            output = capture(self._script(self.program.client), cwd=self._folder)
        except HarnessError as error:
            raise RunError(what, "did not satisfy its client", f": {error}") from error
        finally:
            # If the server has failed, that is the error to show, not the client's.
            server.process.terminate()
            usage = server.finish(what, expected=-signal.SIGKILL)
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
            if not (flag_set.flags or flag_set.environment):
                raise HarnessError(
                    f"{what} gives another output on each run; compare {expected} "
                    f"with {actual}, and match what varies with the key 'ignore'"
                )
            raise RunError(
                what,
                "did not give the plain build's output",
                f"; compare {expected} with {actual}",
            )
