#!/usr/bin/env python3
"""Counts the range checks of execute-only code, at each level.

Adds up the remarks in the logs of the builds that standard input lists:

    compare.py --build-only xom-levels | checks.py
"""

import argparse
import re
import sys
from collections.abc import Iterable
from pathlib import Path

from harness.support import BenchmarkError, run_main
from harness.tables import markdown_table

COLUMNS = ("reads", "checks", "computed addresses", "flag saves")
REMARK = re.compile(", ".join(rf"(\d+) {column}" for column in COLUMNS))


def count(listing: Iterable[str]) -> dict[str, list[int]]:
    """The total of each column, for each flag set whose builds have remarks."""
    totals: dict[str, list[int]] = {}
    for line in filter(str.strip, listing):
        if len(words := line.split()) != 3:
            raise BenchmarkError(f"expected PROGRAM SET FOLDER, not '{line.strip()}'")
        _, flag_set, folder = words
        log = Path(folder, "build.log").read_text(errors="replace")
        for remark in REMARK.findall(log):
            sums = totals.setdefault(flag_set, [0] * len(COLUMNS))
            for column, number in enumerate(remark):
                sums[column] += int(number)
    if not totals:
        raise BenchmarkError("no build has range checks and the flag -Rpass=xom")
    return totals


def main() -> None:
    argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    ).parse_args()
    rows = [["Flag set", *map(str.capitalize, COLUMNS)]]
    for flag_set, sums in count(sys.stdin).items():
        rows.append([flag_set, *(f"{number:,}" for number in sums)])
    print(markdown_table(rows))


if __name__ == "__main__":
    run_main(main)
