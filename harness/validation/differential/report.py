"""Formats the report of a fault, and the tables that sum up a run."""

import shlex
from collections import Counter
from collections.abc import Mapping, Sequence

from harness.common.output import markdown_table

from .configurations import alternatives, has
from .programs import SUITES
from .results import Outcome, Pair, Result

_LOG_LINES = 24


def describe_fault(pair: Pair, result: Result, runner: Sequence[str]) -> str:
    """`runner` is the start of a command that uses the same tools and folders."""
    lines = result.log.splitlines()
    if len(lines) > _LOG_LINES:
        lines[_LOG_LINES // 2 : -_LOG_LINES // 2] = ["..."]
    again = [
        *runner,
        str(pair.program),
        f"--plain={pair.configuration.plain}",
        f"--protection={pair.configuration.protection}",
    ]
    return "\n".join(
        [
            f"FAULT: {pair.program}: {result.outcome}",
            *(f"  | {line}" for line in lines),
            f"  to reproduce: {shlex.join(again)}\n",
        ]
    )


def count_outcomes(results: Mapping[Pair, Result]) -> str:
    rows = [["Suite", "Programs", "Pairs", *map(str.capitalize, Outcome)]]
    groups = {name: [p for p in results if p.program.suite == name] for name in SUITES}
    for name, pairs in (groups | {"all": list(results)}).items():
        if pairs:
            outcomes = Counter(results[pair].outcome for pair in pairs)
            counts = [len({pair.program for pair in pairs}), len(pairs)]
            counts += [outcomes[outcome] for outcome in Outcome]
            rows.append([name, *(f"{count:,}" for count in counts)])
    return markdown_table(rows)


def count_flags(results: Mapping[Pair, Result]) -> str:
    agreed = [
        p.configuration for p, r in results.items() if r.outcome == Outcome.AGREES
    ]
    rows = [
        [f"`{flags}`", f"{sum(has(each, flags) for each in agreed):,}"]
        for flags in alternatives()
    ]
    return markdown_table([["Flags", "Pairs that agree"], *rows])
