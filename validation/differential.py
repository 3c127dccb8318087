#!/usr/bin/env python3
"""Hunts for miscompiles: protected programs must behave as plain ones do.

Builds Csmith's programs, GCC's torture tests, llvm-stress's functions, and programs
with signals, threads, exceptions and libraries under random configurations, and has
backstop-verify check each binary. The same command resumes a run. The exit status
is 1 after a fault, and 3 if time ran out first.
docs/internals/differential.md describes the method.
"""

import argparse
import functools
import math
import os
import random
import shlex
import sys
import time
from pathlib import Path

from harness.common.cache import locked
from harness.common.cli import (
    add_source_options,
    add_toolchain_options,
    positive,
    run_main,
)
from harness.common.errors import HarnessError
from harness.common.output import progress
from harness.common.paths import BUILD
from harness.common.processes import in_parallel
from harness.common.sources import Sources
from harness.common.toolchain import Toolchain
from harness.validation.differential.commands import forbid_core_dumps
from harness.validation.differential.configurations import Configuration, draw
from harness.validation.differential.generator.program import FEATURES
from harness.validation.differential.judge import Judge
from harness.validation.differential.programs import SUITES, Program, Programs
from harness.validation.differential.report import (
    count_flags,
    count_outcomes,
    describe_fault,
)
from harness.validation.differential.results import FAULTS, Outcome, Pair, Result

FULL = {"csmith": 200, "torture": sys.maxsize, "stress": 150}
FULL |= dict.fromkeys(FEATURES, 160)
PROGRESS_EVERY = 250


def flags(text: str) -> str:
    """Normalises the quoting and spacing of compiler flags, for argparse."""
    return shlex.join(shlex.split(text))


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument_group(
        "programs",
        f"The default is {FULL['csmith']} of Csmith's, every torture test, "
        f"{FULL['stress']} of llvm-stress's, and {FULL['signals']} of each other suite.",
    ).add_argument
    add(
        "programs",
        nargs="*",
        metavar="PROGRAM",
        help="torture:TEST, file:PATH for a C file, or SUITE:NUMBER for another suite",
    )
    for suite in FULL:
        add(f"--{suite}", type=positive, metavar="N", help="draw N from this suite")
    add("--seed", type=int, default=1, help="for all that is drawn (default: 1)")

    add = parser.add_argument_group("configurations").add_argument
    defaults = ", ".join(f"{s.configurations} for {n}" for n, s in SUITES.items())
    add(
        "--configurations",
        type=positive,
        metavar="N",
        help=f"how many to draw for each program (default: {defaults})",
    )
    add("--plain", type=flags, metavar="FLAGS", help="both builds' flags, not drawn")
    add("--protection", type=flags, metavar="FLAGS", help="Backstop's, not drawn")

    add = parser.add_argument_group("running").add_argument
    add(
        "--work",
        type=Path,
        default=BUILD / "validation" / "differential",
        metavar="FOLDER",
        help="results and binaries (default: build/validation/differential)",
    )
    jobs = len(os.sched_getaffinity(0))
    add("-j", "--jobs", type=positive, default=jobs, help="(default: one for each CPU)")
    add("--stop-after", type=positive, metavar="SECONDS", help="then start no more")
    add("--again", action="store_true", help="ignore earlier results")
    add("--verifier", type=Path, metavar="PATH", help="(default: the toolchain's)")
    add("--no-verify", action="store_true", help="do not run backstop-verify")
    add("--count-flags", action="store_true", help="print how often each was tried")
    add("--list", action="store_true", help="print the pairs, and build nothing")
    add_toolchain_options(parser)
    add_source_options(parser)
    return parser.parse_intermixed_args()


def choose_programs(options: argparse.Namespace, programs: Programs) -> list[Program]:
    counts = {suite: n for suite in FULL if (n := getattr(options, suite))}
    chosen = [programs.named(name) for name in options.programs]
    for suite, count in (counts if counts or chosen else FULL).items():
        chosen += programs.sample(suite, count, options.seed)
    # The order is shuffled, so that a run which is cut short samples every suite.
    random.Random(options.seed).shuffle(chosen)
    return chosen


def choose_pairs(options: argparse.Namespace, programs: Programs) -> list[Pair]:
    pairs = []
    for program in choose_programs(options, programs):
        suite = SUITES[program.suite]
        rng = random.Random(f"{options.seed} {program.folder}")
        for _ in range(options.configurations or suite.configurations):
            drawn = draw(rng, suite.lto, program.bias)
            plain = drawn.plain if options.plain is None else options.plain
            protection = options.protection or drawn.protection
            pairs.append(Pair(program, Configuration(plain, protection)))
    return list({pair.folder: pair for pair in pairs}.values())


def runner_command(options: argparse.Namespace) -> list[str]:
    """The start of a command that tries a pair again with the same tools."""
    command = [sys.argv[0], "--again", *["--no-verify"] * options.no_verify]
    for name in ("work", "verifier", "toolchain", "clang", "cache", "tarballs"):
        if value := getattr(options, name):
            command.append(f"--{name}={value}")
    return command


def hunt(
    options: argparse.Namespace, judge: Judge, pairs: list[Pair]
) -> dict[Pair, Result]:
    """Judges pairs until time runs out, and prints each fault as it is found."""
    deadline = time.monotonic() + (options.stop_after or math.inf)
    results: dict[Pair, Result] = {}

    def settle(pair: Pair) -> None:
        if options.again:
            judge.forget(pair)
        if not (result := judge.recall(pair)):
            if time.monotonic() > deadline:
                return
            result = judge.decide(pair)
            if len(results) % PROGRESS_EVERY == PROGRESS_EVERY - 1:
                progress(f"[{len(results) + 1}/{len(pairs)}]")
        results[pair] = result
        if result.outcome in FAULTS:
            sys.stdout.write(describe_fault(pair, result, runner_command(options)))
            sys.stdout.flush()

    in_parallel((functools.partial(settle, pair) for pair in pairs), options.jobs)
    return results


def main() -> None:
    options = parse_arguments()
    cache, work = options.cache.resolve(), options.work.resolve()
    toolchain = Toolchain(options.clang, options.toolchain, cache)
    programs = Programs(Sources(cache, options.tarballs), cache, Path(toolchain.clang))
    pairs = choose_pairs(options, programs)
    if options.list:
        for pair in pairs:
            print(pair.program, pair.configuration.plain, pair.configuration.protection)
        return

    verifier = options.verifier or options.toolchain / "bin/backstop-verify"
    judge = Judge(
        programs,
        toolchain.compiler_for(()),
        toolchain.compiler_for(("-fsanitize=shadowstack",)),
        None if options.no_verify else verifier.resolve(),
        work,
    )
    forbid_core_dumps()
    with locked(work):
        results = hunt(options, judge, pairs)

    if options.count_flags:
        print(count_flags(results), end="\n\n")
    print(count_outcomes(results))
    verified = sum(bool(result.verifier) for result in results.values())
    print(f"\nbackstop-verify has checked {verified:,} of the binaries.")
    if left := len(pairs) - len(results):
        print(f"Time ran out with {left:,} of the pairs left; run this again to go on.")
    if any(result.outcome in FAULTS for result in results.values()):
        sys.exit(1)
    if left:
        sys.exit(3)
    if all(result.outcome == Outcome.SKIPPED for result in results.values()):
        log = results[pairs[0]].log.rstrip()
        raise HarnessError(f"every program fails unprotected, such as:\n{log}")


if __name__ == "__main__":
    run_main(main)
