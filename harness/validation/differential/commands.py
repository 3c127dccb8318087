"""Runs a compiler or a program that may crash, hang or spin."""

import contextlib
import dataclasses
import os
import resource
import shlex
import signal
import subprocess
from collections.abc import Sequence
from pathlib import Path

# The limits count CPU time, so that a busy machine changes no verdict. This limit
# on elapsed time only catches a process that sleeps for ever.
_CLOCK_SECONDS = 300
_UNSET_VARIABLES = ("BACKSTOP_OPTIONS", "LD_PRELOAD")


@dataclasses.dataclass(frozen=True)
class Finished:
    command: str
    status: int
    # This includes standard error, so a report shows even if the program goes on.
    output: str

    def ending(self) -> str:
        if self.status >= 0:
            return f"exit status {self.status}"
        return signal.strsignal(-self.status) or f"signal {-self.status}"

    def __str__(self) -> str:
        return f"$ {self.command}\n{self.output}[{self.ending()}]\n"


def forbid_core_dumps() -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def execute(command: Sequence[str | Path], folder: Path, cpu_seconds: int) -> Finished:
    # The child gets its own session, or else dying of a Ctrl-C would look like a fault.
    with subprocess.Popen(
        command,
        cwd=folder,
        env={k: v for k, v in os.environ.items() if k not in _UNSET_VARIABLES},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    ) as child:
        with contextlib.suppress(ProcessLookupError):
            limit = (cpu_seconds, cpu_seconds + 1)
            resource.prlimit(child.pid, resource.RLIMIT_CPU, limit)
        try:
            output, _ = child.communicate(timeout=_CLOCK_SECONDS)
        except subprocess.TimeoutExpired:
            os.killpg(child.pid, signal.SIGKILL)
            output, _ = child.communicate()
    text = output.decode(errors="backslashreplace")
    return Finished(shlex.join(map(str, command)), child.returncode, text)
