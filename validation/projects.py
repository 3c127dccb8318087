#!/usr/bin/env python3
"""Checks that real projects pass their own tests as they do unprotected."""

import argparse
import itertools
import os
import shlex
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from harness.common.cache import locked
from harness.common.cli import (
    add_source_options,
    add_toolchain_options,
    positive,
    run_main,
)
from harness.common.errors import HarnessError, suggestion, tail
from harness.common.output import markdown_table, progress
from harness.common.sources import Sources, tarball_version
from harness.common.toolchain import Toolchain
from harness.validation.projects.outcomes import Outcomes
from harness.validation.projects.table import Project, load_projects
from harness.validation.projects.trial import Trial, check_isolation

FLAG_SETS = {
    "shadowstack": "-fsanitize=shadowstack",
    "strongest": "-fsanitize=splitstack,xom,diversify,hide-code-pointers,freeguard "
    "-fsanitize-splitstack-isolate -fsanitize-diversify-seed=1",
}


def flag_set(text: str) -> tuple[str, list[str]]:
    """Parses NAME=FLAGS or the name of a built-in set, for argparse."""
    name, _, flags = text.partition("=")
    if not flags and name not in FLAG_SETS:
        raise argparse.ArgumentTypeError(
            f"unknown flag set '{name}'; {suggestion(name, FLAG_SETS)}"
        )
    return name, shlex.split(flags or FLAG_SETS[name])


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add(
        "sets",
        nargs="*",
        type=flag_set,
        default=[flag_set(name) for name in FLAG_SETS],
        metavar="SET",
        help=f"{', '.join(FLAG_SETS)} or NAME=FLAGS (default: the named sets)",
    )
    add("--projects", metavar="A,B", help="default: all in the table")
    add("--table", type=Path, default=Path(__file__).parent / "suites/projects.toml")
    add("--jobs", type=positive, default=os.cpu_count() or 1)
    add(
        "--timeout",
        type=positive,
        default=7200,
        metavar="SECONDS",
        help="for one run of a suite (default: 7200)",
    )
    add("--again", metavar="SET,SET", default="", help="run these sets' tests again")
    add("--build-only", action="store_true", help="print each build's folder")
    add_source_options(parser)
    add_toolchain_options(parser)
    return parser.parse_args()


def choose_projects(
    table: dict[str, Project], options: argparse.Namespace
) -> list[Project]:
    names = options.projects.split(",") if options.projects else list(table)
    for name in names:
        if name not in table:
            raise HarnessError(f"unknown project '{name}'; {suggestion(name, table)}")
    return [table[name] for name in names]


def verify(trial: Trial, verifier: Path) -> list[str]:
    """Returns a complaint about each binary whose protection does not hold."""
    complaints = []
    ignored = [f"--ignore={name}" for name in trial.project.ignore.split()]
    for binary in trial.binaries():
        done = subprocess.run(
            [verifier, *ignored, binary], capture_output=True, text=True, check=False
        )
        if done.returncode:
            complaints.append(f"{binary} is faulty:{tail(done.stdout + done.stderr)}")
    return complaints


def compare(
    plain: Trial,
    protected: list[Trial],
    test: Callable[[Trial], Outcomes],
    verifier: Path,
) -> tuple[list[str], bool]:
    """Returns a project's table cells, and whether every protected build agrees."""
    expected = test(plain)
    if not expected.passed:
        raise HarnessError(f"no test passed unprotected; see {plain.log}")
    cells = [f"{len(expected.passed):,} pass, {len(expected.failed):,} fail"]
    expected_to_differ = plain.project.known.splitlines()
    agrees = True
    for trial in protected:
        regressions = test(trial).regressions_from(expected)
        known = [name for name in regressions if name in expected_to_differ]
        regressions = [name for name in regressions if name not in known]
        faults = {
            "differ": [f"'{name}' differs; see {trial.log}" for name in regressions],
            "rejected": verify(trial, verifier),
        }
        for fault in itertools.chain(*faults.values()):
            progress(f"{trial.project.name} ({trial.name}): {fault}")
        counts = [f"**{len(each):,} {kind}**" for kind, each in faults.items() if each]
        agrees &= not counts
        same = f"The same, but for {len(known):,}" if known else "The same"
        cells.append(", ".join(counts) or same)
    return cells, agrees


def main() -> None:
    options = parse_arguments()
    table = load_projects(options.table)
    projects = choose_projects(table, options)
    cache = options.cache.resolve()
    sources = Sources(cache, options.tarballs)
    toolchain = Toolchain(options.clang, options.toolchain, cache)
    plain = toolchain.compiler_for(())
    verifier = options.toolchain / "bin/backstop-verify"
    sets: list[tuple[str, list[str]]] = [("plain", []), *options.sets]
    if not options.build_only:
        check_isolation()

    def test(trial: Trial) -> Outcomes:
        return trial.test(options.timeout, trial.name in options.again.split(","))

    rows = [["Project", *(name for name, _ in sets)]]
    all_agree = True
    for project in projects:
        tarball = sources.tarball(project.source)
        trials = []
        for name, flags in sets:
            compiler = toolchain.compiler_for(tuple(flags))
            # Both recipes give the same plain build, so it is tested once.
            recipe = project if flags else table.get(project.like, project)
            trial = Trial(
                recipe, tarball, name, flags, compiler, plain, cache, options.jobs
            )
            with locked(trial.folder):
                trial.build()
            trials.append(trial)
        if options.build_only:
            print(*(trial.tree for trial in trials), sep="\n")
            continue
        with locked(trials[0].folder):
            cells, agrees = compare(trials[0], trials[1:], test, verifier)
        rows.append([f"{project.name} {tarball_version(tarball)}", *cells])
        all_agree &= agrees
    if not options.build_only:
        print(markdown_table(rows))
    sys.exit(not all_agree)


if __name__ == "__main__":
    run_main(main)
