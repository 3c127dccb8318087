#!/usr/bin/env python3
"""Counts the range checks, stack toggles or pieces that each flag set emits.

Adds up the remarks in the logs of the builds that standard input lists:

    compare.py --build-only xom-levels | checks.py
"""

import argparse
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

from harness.common.cli import run_main
from harness.common.errors import HarnessError
from harness.common.output import markdown_table

REMARK = re.compile(r"protected '[^']*': (\d[\w ,]*)")
FIGURE = re.compile(r"(\d+) ([a-z ]+)")


def count(listing: Iterable[str]) -> dict[str, Counter[str]]:
    """The totals of each flag set whose builds have remarks."""
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    for line in filter(str.strip, listing):
        if len(words := line.split()) != 3:
            raise HarnessError(f"expected PROGRAM SET FOLDER, not '{line.strip()}'")
        _, flag_set, folder = words
        log = Path(folder, "build.log").read_text(errors="replace")
        for remark in REMARK.findall(log):
            for number, what in FIGURE.findall(remark):
                totals[flag_set][what.strip()] += int(number)
    if not totals:
        raise HarnessError("no build asks for a mechanism's remarks with -Rpass=")
    return totals


def main() -> None:
    argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    ).parse_args()
    totals = count(sys.stdin)
    columns = list(dict.fromkeys(what for sums in totals.values() for what in sums))
    rows = [["Flag set", *map(str.capitalize, columns)]]
    for flag_set, sums in totals.items():
        rows.append([flag_set, *(f"{sums[what]:,}" for what in columns)])
    print(markdown_table(rows))


if __name__ == "__main__":
    run_main(main)
