"""Runs other programs, one at a time or in parallel."""

import shlex
import subprocess
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

from .errors import HarnessError, tail


def capture(command: Sequence[str | Path], cwd: Path | None = None) -> str:
    """Runs a tool that must succeed, and returns its standard output."""
    done = subprocess.run(
        command, cwd=cwd, capture_output=True, text=True, errors="replace", check=False
    )
    if done.returncode != 0:
        shown = shlex.join(map(str, command))[:300]
        raise HarnessError(f"`{shown}` failed:{tail(done.stderr)}")
    return done.stdout


def run_logged(
    command: Sequence[str],
    cwd: Path,
    environment: Mapping[str, str],
    log: Path,
    timeout: int | None = None,
) -> int:
    """Runs a command with both of its output streams in `log`. Returns its status."""
    with log.open("w") as file:
        return subprocess.run(
            command,
            cwd=cwd,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=file,
            stderr=file,
            timeout=timeout,
            check=False,
        ).returncode


def in_parallel(tasks: Iterable[Callable[[], object]], jobs: int) -> None:
    """Runs the tasks. After a failure it finishes only those that have begun."""
    pool = ThreadPoolExecutor(jobs)
    try:
        for future in as_completed([pool.submit(task) for task in tasks]):
            future.result()
    finally:
        pool.shutdown(cancel_futures=True)
