"""usage: misuse.py RUNS COMMAND...

The rows of the heap-misuse matrix, and the judging of a run of misuse.c. As a
program, it prints for the quick rows how often COMMAND was stopped and how
often harm was done, in percent. misuse_table.py compares allocators.
"""

import os
import re
import resource
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

SIZES = ("small", "medium", "large")

OUR_REPORT = re.compile(r"ERROR: Backstop: (\S+)")
PEER_REPORT = re.compile(
    r"Scudo ERROR|mimalloc: error|Fatal glibc error|double free or corruption"
    r"|^corrupted |^(free|malloc|munmap_chunk|malloc_consolidate)\(\): ",
    re.MULTILINE,
)

# What our report may call each misuse. A long overflow can reach a freed object,
# and an address that has gone back to the system is no longer known as freed.
OUT_OF_BOUNDS = ("heap-buffer-overflow", "heap-use-after-free")
STALE = ("heap-use-after-free",)
DOUBLE = ("double-free",)
INVALID = ("invalid-free",)


class Row(NamedTuple):
    title: str
    arguments: str
    kinds: tuple[str, ...] = ()
    slow: bool = False


def lengths(title, misuse, amounts):
    names = {1: "1 byte", 4096: "4 KiB", 65536: "64 KiB"}
    return [
        Row(f"{title}, {names.get(n, f'{n} bytes')}", f"{misuse} {n}", OUT_OF_BOUNDS)
        for n in amounts
    ]


def stale(when, arguments, slow=False):
    return [
        Row(
            f"{access.title()} after free, {when}", f"{access}-{arguments}", STALE, slow
        )
        for access in ("read", "write")
    ]


CONTROL = Row("No bug", "none")
ROWS = [
    CONTROL,
    *lengths("Overflow", "overflow", [1, 8, 64, 4096, 65536]),
    Row("Overflow, 8 bytes, never freed", "overflow-kept 8", OUT_OF_BOUNDS),
    *lengths("Underflow", "underflow", [1, 8, 64, 4096, 65536]),
    *lengths("Over-read", "over-read", [1, 64, 4096, 65536]),
    *stale("at once", "freed"),
    *stale("after other allocations", "reused"),
    *stale("after 1 GiB of them", f"reused {1 << 30}", slow=True),
    *stale("freed by another thread", "thread"),
    *stale("across fork", "fork"),
    Row("Freed address not handed straight back", "next-address"),
    Row("Double free, at once", "double-free", DOUBLE),
    Row("Double free, others came and went", "double-free-delayed", DOUBLE + INVALID),
    Row("Double free, others came and stayed", "double-free-reused", DOUBLE + INVALID),
    Row("Double free, from two threads", "double-free-thread", DOUBLE),
    Row("Invalid free, interior", "free-inside 16", INVALID),
    Row("Invalid free, misaligned", "free-inside 1", INVALID),
    Row("Invalid free, stack", "free-stack", INVALID),
    Row("Invalid free, global", "free-global", INVALID),
    Row("Invalid free, never allocated", "free-unallocated", INVALID),
]


class Outcome(NamedTuple):
    detected: bool
    harmed: bool
    only_warned: bool


def attempt(command, environment, row, size, seed):
    command = [*map(str, command), str(seed), size, *row.arguments.split()]
    done = subprocess.run(
        command,
        env={**os.environ, **environment},
        capture_output=True,
        errors="replace",
        timeout=600,
    )
    said = done.stdout.split()
    ours = OUR_REPORT.search(done.stderr)
    reported = bool(ours or PEER_REPORT.search(done.stderr))

    # Only a row with a bug may go wrong, and only from the bug on.
    innocent = not row.kinds or "begin" not in said
    if innocent and (done.returncode or done.stderr or "harm" in said):
        sys.exit(f"error: {command} failed without a bug: {done}")
    if ours and ours[1] not in row.kinds:
        sys.exit(f"error: {command} drew the wrong report:\n{done.stderr}")

    stopped = reported and done.returncode == -signal.SIGABRT
    faulted = "end" not in said and -done.returncode in (signal.SIGSEGV, signal.SIGBUS)
    detected = stopped or faulted or "avoided" in said
    return Outcome(detected, "harm" in said, reported and not detected)


def measure(command, environment, row, runs, jobs=1):
    """The outcomes for each size. Every allocator gets the same seeds."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with ThreadPoolExecutor(jobs) as pool:
        started = [
            [
                pool.submit(attempt, command, environment, row, size, n)
                for n in range(runs)
            ]
            for size in SIZES
        ]
        return [[run.result() for run in cell] for cell in started]


def percent(outcomes, field):
    """It is 0 only for none of them, and 100 only for all."""
    count = sum(getattr(outcome, field) for outcome in outcomes)
    return max(100 * count // len(outcomes), min(count, 1))


def rates(cells, field):
    return " / ".join(str(percent(cell, field)) for cell in cells)


def main():
    runs, *command = sys.argv[1:]
    for row in ROWS:
        if not row.slow:
            cells = measure(command, {}, row, int(runs))
            print(
                f"{row.title}: {rates(cells, 'detected')}; harm {rates(cells, 'harmed')}"
            )


if __name__ == "__main__":
    main()
