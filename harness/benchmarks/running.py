"""Starts programs through launch.c, alone or together, and reads what they used."""

import dataclasses
import os
import re
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Self

from harness.common.errors import HarnessError, tail
from harness.common.processes import capture

from .machine import mapping_bytes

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


class Gate:
    """Holds back the runs that are started inside its `with` block until it ends."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.entered = 0
        self.pipe = os.pipe()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for descriptor in self.pipe:
            os.close(descriptor)


@dataclasses.dataclass(frozen=True)
class Run:
    """A program that has been started. Its files last until the next run starts."""

    process: subprocess.Popen[bytes]
    output: Path
    errors: Path
    report: Path

    def finish(self, what: str, expected: int = 0) -> Usage:
        launched = self.process.wait() == 0
        errors = self.errors.read_text(errors="replace")
        if not launched:
            raise HarnessError(f"{what} could not be measured{tail(errors)}")
        # The loader only warns if it cannot preload a library, and runs without it.
        if "cannot be preloaded" in errors:
            raise HarnessError(f"{what}:{tail(errors)}")
        status, cpu, elapsed, *peaks = map(int, self.report.read_text().split())
        code = os.waitstatus_to_exitcode(status)
        if code == expected:
            return Usage(cpu / 1e6, elapsed / 1e6, *peaks)
        raise RunError(what, describe_failure(code, errors), tail(errors))


class Launcher:
    """Pins each command to as many of `cpus` as it needs, from the first on."""

    def __init__(self, clang: str, folder: Path, cpus: Sequence[int]) -> None:
        self._path = folder / "launch"
        self._cpus = cpus
        sources = map(Path(__file__).with_name, ("launch.c", "footprint.c"))
        capture([clang, "-O2", *sources, "-o", self._path])

    def start(
        self,
        words: Sequence[str],
        cwd: Path,
        *,
        stdin: Path = Path(os.devnull),
        cpus: int = 1,
        sampled: bool = False,
        gate: Gate | None = None,
    ) -> Run:
        """`words` are any NAME=VALUE settings, an absolute path and its arguments."""
        limit = _SAMPLING_TIME_LIMIT if sampled else _TIME_LIMIT
        number = 0
        if gate:
            limit *= gate.size  # The runs share one CPU.
            number = gate.entered
            gate.entered += 1
        output, errors, report = (
            self._path.with_suffix(f".{number}.{kind}")
            for kind in ("stdout", "stderr", "report")
        )
        report.unlink(missing_ok=True)
        options = [
            ",".join(map(str, self._cpus[:cpus])),
            str(limit),
            str(mapping_bytes() if sampled else 0),
            ",".join(map(str, gate.pipe)) if gate else "-",
        ]
        with (
            stdin.open("rb") as source,
            output.open("wb") as output_file,
            errors.open("wb") as error_file,
        ):
            process = subprocess.Popen(
                [self._path, report, *options, *words],
                cwd=cwd,
                env={"LC_ALL": "C", "HOME": str(cwd), "PATH": os.defpath},
                stdin=source,
                stdout=output_file,
                stderr=error_file,
                pass_fds=gate.pipe if gate else (),
            )
        return Run(process, output, errors, report)


def describe_failure(code: int, errors: str) -> str:
    """How a program ended, with the headline of an allocator's report, if any."""
    if overtime := re.search(r"ran for over \d+ seconds", errors):
        return overtime[0]
    how = f"died of signal {-code}" if code < 0 else f"exited with status {code}"
    if report := re.search(r"ERROR: (.*?)(\.?$| (on|at) (\w+ )*0x)", errors, re.M):
        how += ": " + re.sub(r"/\S*/", "", report[1])[:200]
    return how
