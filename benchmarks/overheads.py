#!/usr/bin/env python3
"""Times the start of a trivial program, and a plain host's call into a library.

All builds take turns on one CPU and are compared by CPU time, round by round, so
the ratios hold on a busy machine too.
"""

import argparse
import os
import random
import statistics
import tempfile
from collections.abc import Callable
from pathlib import Path

from harness.benchmarks.estimates import estimate_ratios
from harness.benchmarks.flagsets import BUILT_IN, CONTROL
from harness.common.cli import add_toolchain_options, positive, run_main
from harness.common.errors import HarnessError
from harness.common.output import markdown_table
from harness.common.paths import BENCHMARKS
from harness.common.processes import capture

MICRO = BENCHMARKS / "micro"
STARTS_PER_ROUND = 10
# The intervals come from resampling this many groups of rounds.
GROUPS = 10


def time_starts(program: Path) -> float:
    """Returns the median microseconds from exec to exit."""
    times = []
    for _ in range(STARTS_PER_ROUND):
        _, status, usage = os.wait4(os.posix_spawn(program, (program,), {}), 0)
        if status:
            raise HarnessError(f"{program.name} ended with wait status {status}")
        times.append((usage.ru_utime + usage.ru_stime) * 1e6)
    return statistics.median(times)


def compare(
    builds: dict[str, Path], rounds: int, time: Callable[[Path], float]
) -> dict[str, list[str]]:
    """Returns each build's median time, and its ratio to the plain build's."""
    times: dict[str, list[float]] = {name: [] for name in builds}
    for _ in range(rounds):
        for name in random.sample(list(builds), len(builds)):
            times[name].append(time(builds[name]))
    ratios = {
        name: [own / plain for own, plain in zip(values, times["plain"], strict=True)]
        for name, values in times.items()
    }
    cells = {}
    for name, ratio in estimate_ratios(ratios, GROUPS)[0].items():
        text = f"{ratio.value:.3f}"
        if ratio.interval and name != "plain":
            text += " ({:.3f}-{:.3f})".format(*ratio.interval)
        cells[name] = [f"{statistics.median(times[name]):.2f}", text]
    return cells


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "flag_sets",
        nargs="*",
        default=["shadowstack", "splitstack"],
        metavar="SET",
        help="a named set of compare.py (default: shadowstack splitstack)",
    )
    parser.add_argument(
        "--rounds", type=positive, default=200, metavar="N", help="(default: 200)"
    )
    add_toolchain_options(parser)
    options = parser.parse_args()
    for name in options.flag_sets:
        if not BUILT_IN.get(name, "").startswith("-"):
            parser.error(f"'{name}' is no named set of compiler flags")
    return options


def main() -> None:
    options = parse_arguments()
    driver: list[str | Path] = [options.toolchain / "bin/backstop-clang", "-O2"]
    flag_sets = {"plain": "", CONTROL: ""}
    flag_sets |= {name: BUILT_IN[name] for name in options.flag_sets}
    with tempfile.TemporaryDirectory() as scratch:

        def build(source: str, suffix: str, *common: str) -> dict[str, Path]:
            paths = {name: Path(scratch, name + suffix) for name in flag_sets}
            for name, flags in flag_sets.items():
                words = [*flags.split(), *common]
                capture([*driver, *words, MICRO / source, "-o", paths[name]])
            return paths

        programs = build("Empty.c", "")
        libraries = build("EntryLibrary.c", ".so", "-fPIC", "-shared")
        host = Path(scratch, "host")
        capture([*driver, MICRO / "EntryHost.c", "-o", host])
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
        starts = compare(programs, options.rounds, time_starts)
        entries = compare(
            libraries, options.rounds, lambda library: float(capture([host, library]))
        )
    rows = [["Build", "Start, microseconds", "Ratio", "Entry, nanoseconds", "Ratio"]]
    rows += [[name, *starts[name], *entries[name]] for name in flag_sets]
    print(markdown_table(rows))


if __name__ == "__main__":
    run_main(main)
