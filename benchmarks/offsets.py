#!/usr/bin/env python3
"""Checks that no random shadow offset is a slow one.

Starts a call-heavy program many times, plain and protected in turn. Each start
times its function against an uninstrumented twin. The plain build's spread of
that ratio is the noise, and the command fails if protection adds slow starts.
"""

import argparse
import dataclasses
import math
import os
import statistics
import tempfile
from pathlib import Path

from harness.benchmarks.flagsets import BUILT_IN
from harness.common.cli import add_toolchain_options, positive, run_main
from harness.common.errors import HarnessError
from harness.common.output import markdown_table
from harness.common.paths import BENCHMARKS
from harness.common.processes import capture

PAGE, BIN = 4096, 256
PERCENTILES = {"Min": 0, "5%": 5, "Median": 50, "95%": 95, "99%": 99, "Max": 100}


@dataclasses.dataclass(frozen=True)
class Start:
    base: int
    distance: int  # From a frame to its slot.
    nanoseconds: float
    ratio: float


def start_once(program: Path) -> Start:
    base, distance, subject, reference = capture([program]).split()
    ratio = float(subject) / float(reference)
    return Start(int(base, 16), int(distance, 16), float(subject), ratio)


def spread(label: str, values: list[float]) -> list[str]:
    ordered = sorted(values)
    picks = [ordered[round((len(values) - 1) * p / 100)] for p in PERCENTILES.values()]
    return [label, *(f"{value:.3f}" for value in picks)]


def slow_starts(starts: list[Start], percent: int) -> list[Start]:
    limit = statistics.median(start.ratio for start in starts) * (1 + percent / 100)
    return [start for start in starts if start.ratio > limit]


def is_excess(slow: int, slow_by_noise: int) -> bool:
    """Whether noise alone would give so uneven a split less than once in 20 times."""
    total = slow + slow_by_noise
    return sum(math.comb(total, n) for n in range(slow, total + 1)) * 20 < 1 << total


def show(plain: list[Start], protected: list[Start]) -> None:
    rows = [["Build", *PERCENTILES]]
    for name, starts in (("plain", plain), ("protected", protected)):
        rows.append(spread(f"{name}, ns a call", [s.nanoseconds for s in starts]))
        rows.append(spread(f"{name}, against its twin", [s.ratio for s in starts]))
    print(markdown_table(rows), end="\n\n")

    rows = [["Frame to slot, modulo a page", *PERCENTILES, "Starts"]]
    for low in range(0, PAGE, BIN):
        if ratios := [
            s.ratio for s in protected if low <= s.distance % PAGE < low + BIN
        ]:
            rows.append([*spread(f"{low}-{low + BIN - 1}", ratios), str(len(ratios))])
    print(markdown_table(rows), end="\n\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--starts", type=positive, default=500, help="of each build (default: 500)"
    )
    parser.add_argument(
        "--slow",
        type=positive,
        default=15,
        metavar="PERCENT",
        help="how far above the median a slow start lies (default: 15)",
    )
    add_toolchain_options(parser)
    options = parser.parse_args()

    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    with tempfile.TemporaryDirectory() as scratch:
        programs = Path(scratch, "plain"), Path(scratch, "checked")
        source = ["-O2", str(BENCHMARKS / "micro" / "OffsetProbe.c"), "-o"]
        driver = options.toolchain / "bin" / "backstop-clang"
        capture([options.clang, *source, programs[0]])
        capture(
            [driver, *BUILT_IN["shadowstack-no-elide"].split(), *source, programs[1]]
        )
        starts = [start_once(p) for _ in range(options.starts) for p in programs]
    plain, protected = starts[::2], starts[1::2]
    show(plain, protected)

    slow, noise = slow_starts(protected, options.slow), slow_starts(plain, options.slow)
    for start in slow:
        print(f"slow: %gs base {start.base:#x}, {start.ratio:.3f} against its twin")
    print(f"Distinct offsets: {len({start.base for start in protected})}")
    print(f"Slow starts of {options.starts}: {len(slow)} protected, {len(noise)} plain")
    if is_excess(len(slow), len(noise)):
        raise HarnessError("protection adds more slow starts than noise explains")


if __name__ == "__main__":
    run_main(main)
