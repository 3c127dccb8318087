#!/usr/bin/env python3
"""Compares compiler flags and preloaded libraries on real programs.

Builds each program with each flag set, checks that every run gives the plain
build's output, and reports time, memory, code size and compile time against the
plain build. Allocators also run some of the system's own programs.
docs/internals/benchmarking.md describes the method.
"""

import argparse
import os
import shlex
from pathlib import Path

from harness.benchmarks.allocators import Allocators
from harness.benchmarks.chart import render_chart
from harness.benchmarks.comparison import Comparison, Settings
from harness.benchmarks.flagsets import BUILT_IN, GROUPS, parse_flag_sets
from harness.benchmarks.machine import describe_environment, mapping_bytes
from harness.benchmarks.results import Column, Results, load_results
from harness.benchmarks.spec import load_spec_results
from harness.benchmarks.suite import Program, load_suite, select
from harness.benchmarks.tables import (
    failure_notes,
    metric_table,
    overview_table,
    render_markdown,
    verdict,
)
from harness.common.cache import locked
from harness.common.cli import (
    add_source_options,
    add_toolchain_options,
    positive,
    run_main,
)
from harness.common.errors import HarnessError
from harness.common.files import write_atomically
from harness.common.output import progress
from harness.common.paths import BENCHMARKS
from harness.common.sources import Sources
from harness.common.toolchain import Toolchain

FULL = {
    "flag_sets": ["shadowstack", "peers"],
    "rounds": 30,
    "layouts": 30,
    "compile_rounds": 3,
}
QUICK = {"flag_sets": ["shadowstack"], "rounds": 16, "layouts": 8, "compile_rounds": 0}
ALLOCATOR_MEMORY_ROUNDS = 3


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add(
        "flag_sets",
        nargs="*",
        metavar="SET",
        help=f"one of {', '.join(BUILT_IN)}; a group, {' or '.join(GROUPS)}; or "
        "NAME=FLAGS, where FLAGS may hold LD_PRELOAD=LIBRARY and VARIABLE=VALUE "
        "(default: shadowstack peers)",
    )
    add("--quick", action="store_true", help="four programs and few rounds")
    add(
        "--programs",
        type=lambda text: [name.strip() for name in text.split(",")],
        metavar="A,B",
        help="the programs to run or render (default: all for allocators, else those built)",
    )
    add(
        "--preload",
        action="append",
        default=[],
        type=Path,
        metavar="LIBRARY",
        help="also compare the plain build with this library preloaded",
    )
    add(
        "--output",
        type=Path,
        metavar="FOLDER",
        help="where results.json, .md and .svg go (default: CACHE/results)",
    )

    add = (
        parser.add_argument_group("instead of measuring")
        .add_mutually_exclusive_group()
        .add_argument
    )
    add("--list", action="store_true", help="list the programs and what they need")
    add("--build-only", action="store_true", help="build, link and print the folders")
    add(
        "--commands",
        action="store_true",
        help="make the inputs and print each run's command",
    )
    add("--render", type=Path, metavar="JSON", help="redo the tables and the chart")
    add(
        "--spec",
        nargs="+",
        metavar="NAME=CSV",
        help="compare SPEC CPU reports; the first is the baseline",
    )

    add = parser.add_argument_group("measuring").add_argument
    add(
        "--rounds",
        type=positive,
        metavar="N",
        help=f"runs of each build (default: {FULL['rounds']})",
    )
    add(
        "--layouts",
        type=positive,
        metavar="N",
        help=f"link orders (default: {FULL['layouts']})",
    )
    add(
        "--compile-rounds",
        type=positive,
        metavar="N",
        help=f"timings of the sample compiles (default: {FULL['compile_rounds']})",
    )
    add(
        "--no-compile-time",
        dest="compile_rounds",
        action="store_const",
        const=0,
        help="do not time compiles",
    )
    add(
        "--memory-rounds",
        type=positive,
        metavar="N",
        help="untimed runs that sample true memory "
        f"(default: {ALLOCATOR_MEMORY_ROUNDS} for allocators, else none)",
    )
    add(
        "--no-true-memory",
        dest="memory_rounds",
        action="store_const",
        const=0,
        help="do not sample true memory",
    )
    add(
        "--cpu",
        type=int,
        default=max(os.sched_getaffinity(0)),
        metavar="N",
        help="the CPU to run on (default: the last)",
    )
    add(
        "--in-turn",
        action="store_true",
        help="run a program's builds one after another, not all at once; "
        "this confirms a figure, and needs a quiet machine",
    )
    add("--fresh", action="store_true", help="do not resume an interrupted comparison")

    add = parser.add_argument_group("building").add_argument
    add(
        "--suite",
        type=Path,
        default=BENCHMARKS / "programs" / "programs.toml",
        metavar="TOML",
        help="another table of programs, such as your own",
    )
    add(
        "-j",
        "--jobs",
        type=positive,
        default=len(os.sched_getaffinity(0)),
        metavar="N",
        help="parallel build jobs",
    )
    add_source_options(parser)
    add_toolchain_options(parser)

    options = parser.parse_intermixed_args()
    if options.cpu not in os.sched_getaffinity(0):
        parser.error(f"CPU {options.cpu} is not available")
    options.flag_sets += [
        f"{path.name.partition('.so')[0]}={shlex.quote(f'LD_PRELOAD={path}')}"
        for path in options.preload
    ]
    for name, value in (QUICK if options.quick else FULL).items():
        if getattr(options, name) in (None, []):
            setattr(options, name, value)
    options.cache = options.cache.resolve()
    options.output = options.output or options.cache / "results"
    return options


def choose_programs(options: argparse.Namespace, installed_too: bool) -> list[Program]:
    suite = load_suite(options.suite)
    if options.programs is not None:
        return select(suite, options.programs)
    suite = [program for program in suite if installed_too or not program.installed]
    if chosen := [program for program in suite if program.quick or not options.quick]:
        return chosen
    raise HarnessError(f"{options.suite} has no program to run")


def publish(results: Results, folder: Path) -> None:
    summaries = results.summarise()
    time = summaries["time"]
    write_atomically(folder / "results.json", results.to_json(summaries))
    write_atomically(folder / "results.md", render_markdown(results, summaries))
    write_atomically(folder / "results.svg", render_chart(results.compared(time)))
    tables = [metric_table(results, "time", time), overview_table(results, summaries)]
    print(*tables, *failure_notes(results), verdict(time), sep="\n\n", flush=True)
    progress(f"wrote results.json, results.md and results.svg in {folder}")


def render(options: argparse.Namespace) -> None:
    results = load_results(options.render)
    if options.programs is not None:
        if options.render.resolve() == (options.output / "results.json").resolve():
            raise HarnessError(
                f"the other programs' readings in {options.render} would be lost; "
                "give --output another folder"
            )
        results = results.of_programs(options.programs)
    publish(results, options.output)


def compare(options: argparse.Namespace) -> None:
    cache = options.cache
    if shlex.quote(str(cache)) != str(cache):
        raise HarnessError(
            f"the programs' own makefiles cannot work in '{cache}'; give --cache a "
            "path without spaces or other special characters"
        )
    toolchain = Toolchain(options.clang, options.toolchain, cache)
    sources = Sources(cache, options.tarballs)
    allocators = Allocators(toolchain, sources, cache)
    flag_sets = parse_flag_sets(options.flag_sets, allocators.locate)
    has_allocator = any(flag_set.is_allocator for flag_set in flag_sets)
    programs = choose_programs(options, installed_too=has_allocator)
    layouts = min(options.layouts, options.rounds)
    memory_rounds = options.memory_rounds
    if memory_rounds is None:
        memory_rounds = ALLOCATOR_MEMORY_ROUNDS if has_allocator else 0
    settings = Settings(
        options.rounds,
        layouts,
        options.compile_rounds,
        memory_rounds,
        options.cpu,
        options.in_turn,
    )
    options.output.mkdir(parents=True, exist_ok=True)
    comparison = Comparison(programs, flag_sets, settings, sources, toolchain, cache)
    comparison.build(options.jobs)
    if options.build_only:
        for (program, flag_set), build in comparison.builds.items():
            print(program, flag_set, build.folder)
        return
    if options.commands:
        with locked(comparison.work):
            for program, flag_set, command in comparison.shell_commands():
                print(f"# {program} ({flag_set})\n{command}")
        return

    environment = describe_environment(toolchain)
    environment["Rounds"] = f"{settings.rounds}, over {layouts} layouts"
    alone = [p.name for p in programs if options.in_turn or p.must_run_alone]
    environment["Run in turn"] = ", ".join(alone) or "no program"
    if memory_rounds:
        environment["True memory"] = (
            f"{memory_rounds} rounds, {mapping_bytes()} bytes a mapping"
        )
    versions = comparison.versions()
    columns = [Column.of(flag_set) for flag_set in flag_sets]
    with locked(comparison.work):
        samples, failures, journal = comparison.measure(options.fresh)
        if not failures:
            progress("every run gave the plain build's output")
        results = Results(environment, columns, versions, layouts, samples, failures)
        publish(results, options.output)
        journal.discard()


def main() -> None:
    options = parse_arguments()
    if options.list:
        for program in choose_programs(options, installed_too=True):
            needs = f", needs {' '.join(program.needs)}" if program.needs else ""
            origin = f"source package {program.source}"
            if program.folder:
                origin = f"the folder {program.folder}"
            elif program.installed:
                origin = f"the installed {program.installed}"
            print(f"{program.name}: {origin}{needs}")
    elif options.render:
        render(options)
    elif options.spec:
        publish(load_spec_results(options.spec), options.output)
    else:
        compare(options)


if __name__ == "__main__":
    run_main(main)
