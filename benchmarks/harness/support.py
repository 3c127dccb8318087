"""What every part of the harness needs: errors, digests, locks and safe writes."""

import argparse
import contextlib
import fcntl
import hashlib
import json
import os
import shlex
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

BENCHMARKS = Path(__file__).resolve().parent.parent
DEFAULT_TOOLCHAIN = BENCHMARKS.parent / "build"


class BenchmarkError(Exception):
    """A failure that the user can act on. It is shown without a traceback."""


def run_main(main: Callable[[], None]) -> None:
    """Runs a command, and turns expected failures into a message and a status."""
    name = Path(sys.argv[0]).name
    try:
        main()
    except (BenchmarkError, OSError) as error:
        sys.exit(f"{name}: error: {error}")
    except KeyboardInterrupt:
        progress(f"{name}: interrupted")
        sys.exit(130)


def progress(message: str) -> None:
    sys.stderr.write(message + "\n")
    sys.stderr.flush()


def digest(*parts: object) -> str:
    """A short name for a list of JSON values."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


def file_digest(path: Path, kind: str = "sha256") -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, kind).hexdigest()


def write_atomically(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        partial.write_text(text, encoding="utf-8")
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextlib.contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keeps other threads and processes that share the cache away from `path`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.with_name(f".{path.name}.lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            progress(f"waiting for another user of {path}")
            fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def tail(text: str, lines: int = 12) -> str:
    return "".join(f"\n  | {line[:300]}" for line in text.splitlines()[-lines:])


def capture(command: Sequence[str | Path], cwd: Path | None = None) -> str:
    """Runs a tool that must succeed, and returns its standard output."""
    done = subprocess.run(
        command, cwd=cwd, capture_output=True, text=True, errors="replace", check=False
    )
    if done.returncode != 0:
        shown = shlex.join(map(str, command))[:300]
        raise BenchmarkError(f"`{shown}` failed:{tail(done.stderr)}")
    return done.stdout


def positive(text: str) -> int:
    """An argparse type."""
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"'{text}' is not a positive whole number")
    return int(text)


def in_parallel(tasks: Iterable[Callable[[], object]], jobs: int) -> None:
    """Runs the tasks. After a failure it finishes only those that have begun."""
    pool = ThreadPoolExecutor(jobs)
    try:
        for future in as_completed([pool.submit(task) for task in tasks]):
            future.result()
    finally:
        pool.shutdown(cancel_futures=True)


def add_source_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("sources").add_argument
    add(
        "--cache",
        type=Path,
        default=DEFAULT_TOOLCHAIN / "benchmarks" / "cache",
        metavar="FOLDER",
        help="sources, builds and inputs (default: build/benchmarks/cache)",
    )
    add(
        "--tarballs",
        type=Path,
        metavar="FOLDER",
        help="read PACKAGE_VERSION.orig.tar.* here, not from apt",
    )


def add_toolchain_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("compilers")
    group.add_argument(
        "--toolchain",
        type=Path,
        default=DEFAULT_TOOLCHAIN,
        metavar="FOLDER",
        help="Backstop's build or installation folder (default: build)",
    )
    group.add_argument(
        "--clang", default="clang-22", help="the stock compiler (default: clang-22)"
    )
