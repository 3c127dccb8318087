#!/usr/bin/env python3
"""Times an allocation and its release under several allocators.

Runs each case of micro/Allocation.cpp in a process of its own, so that it starts
with a fresh heap, and so that an allocator which dies in one still runs the rest.
"""

import argparse
import dataclasses
import json
import os
import random
import statistics
import tempfile
from pathlib import Path

from harness.benchmarks.allocators import Allocators
from harness.benchmarks.flagsets import COMMON_FLAGS, FlagSet, parse_flag_sets
from harness.benchmarks.running import Launcher, RunError
from harness.common.cli import (
    add_source_options,
    add_toolchain_options,
    positive,
    run_main,
)
from harness.common.errors import HarnessError
from harness.common.output import markdown_table, progress
from harness.common.paths import BENCHMARKS
from harness.common.processes import capture
from harness.common.sources import Sources
from harness.common.toolchain import Toolchain

THREADED = "/real_time"  # Google Benchmark appends this to the names of those cases.


@dataclasses.dataclass
class Cell:
    nanoseconds: list[float] = dataclasses.field(default_factory=list)
    failure: str = ""


Table = dict[str, dict[FlagSet, Cell]]


def build(toolchain: Toolchain, flags: tuple[str, ...], output: Path) -> Path:
    source = BENCHMARKS / "micro" / "Allocation.cpp"
    compiler = toolchain.compiler_for(flags).cxx
    libraries = ["-pthread", "-lbenchmark_main", "-lbenchmark"]
    try:
        capture([*compiler, *COMMON_FLAGS, *flags, source, *libraries, "-o", output])
    except HarnessError as error:
        raise HarnessError(f"{error}\nIt needs libbenchmark-dev") from error
    return output


def list_cases(program: Path, pattern: str) -> list[str]:
    query = ["--benchmark_list_tests", f"--benchmark_filter={pattern}"]
    if cases := capture([program, *query]).split():
        return cases
    raise HarnessError(f"no case matches '{pattern}'")


def time_case(
    launcher: Launcher, program: Path, flag_set: FlagSet, case: str, milliseconds: int
) -> float:
    words = [*flag_set.environment, str(program), f"--benchmark_filter=^{case}$"]
    words += [f"--benchmark_min_time={milliseconds / 1000}", "--benchmark_format=json"]
    threaded = case.endswith(THREADED)
    cpus = len(os.sched_getaffinity(0)) if threaded else 1
    run = launcher.start(words, program.parent, cpus=cpus)
    run.finish(f"{case.removesuffix(THREADED)} ({flag_set.name})")
    [result] = json.loads(run.output.read_bytes())["benchmarks"]
    return float(result["real_time" if threaded else "cpu_time"])


def measure(
    launcher: Launcher, programs: dict[FlagSet, Path], options: argparse.Namespace
) -> Table:
    cases = list_cases(next(iter(programs.values())), options.cases)
    table = {case: {flag_set: Cell() for flag_set in programs} for case in cases}
    for number in range(options.rounds):
        progress(f"round {number + 1} of {options.rounds}")
        for case, cells in table.items():
            order = [flag_set for flag_set, cell in cells.items() if not cell.failure]
            random.shuffle(order)
            for flag_set in order:
                try:
                    time = time_case(
                        launcher, programs[flag_set], flag_set, case, options.time
                    )
                    cells[flag_set].nanoseconds.append(time)
                except RunError as error:
                    if not flag_set.is_allocator:
                        raise
                    progress(f"warning: {error}")
                    cells[flag_set].failure = error.how
    return table


def show(table: Table, flag_sets: list[FlagSet]) -> None:
    rows = [["Case", *(flag_set.name for flag_set in flag_sets)]]
    notes = []
    for case, cells in table.items():
        name = case.removesuffix(THREADED)
        rows.append([name])
        for flag_set, cell in cells.items():
            if cell.failure:
                rows[-1].append("failed")
                notes.append(f"**Failed:** {name} ({flag_set.name}) {cell.failure}.")
            else:
                rows[-1].append(f"{statistics.median(cell.nanoseconds):,.1f}")
    title = "Nanoseconds for an allocation and its release; medians of the rounds."
    print(title, markdown_table(rows), *notes, sep="\n\n")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add(
        "flag_sets",
        nargs="*",
        default=["allocators"],
        metavar="SET",
        help="as for compare.py (default: allocators)",
    )
    add("--cases", default=".", metavar="REGEX", help="the cases to run (default: all)")
    add("--rounds", type=positive, default=5, metavar="N", help="(default: 5)")
    add(
        "--time",
        type=positive,
        default=50,
        metavar="MILLISECONDS",
        help="the least time for which a case is timed in a round (default: 50)",
    )
    add_source_options(parser)
    add_toolchain_options(parser)
    return parser.parse_args()


def main() -> None:
    options = parse_arguments()
    cache = options.cache.resolve()
    toolchain = Toolchain(options.clang, options.toolchain, cache)
    allocators = Allocators(toolchain, Sources(cache, options.tarballs), cache)
    flag_sets = parse_flag_sets(options.flag_sets, allocators.locate)
    with tempfile.TemporaryDirectory() as scratch:
        builds = {
            flags: build(toolchain, flags, Path(scratch, f"allocation{number}"))
            for number, flags in enumerate({s.flags for s in flag_sets})
        }
        cpus = sorted(os.sched_getaffinity(0), reverse=True)
        launcher = Launcher(toolchain.clang, Path(scratch), cpus)
        table = measure(launcher, {s: builds[s.flags] for s in flag_sets}, options)
    show(table, flag_sets)


if __name__ == "__main__":
    run_main(main)
