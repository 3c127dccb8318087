# SPDX-License-Identifier: GPL-2.0
"""Runs each group of checks, and prints the totals."""

import argparse
import sys
from pathlib import Path

from . import attacks, counts, disclosure, features, image
from .kernel import Kernel


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("--linux", "--build", "--plain-build", "--verifier"):
        parser.add_argument(name, type=Path, required=True)
    parser.add_argument("--load-seconds", type=int, required=True)
    args = parser.parse_args()
    kernel = Kernel(args.build, protected=args.build != args.plain_build)

    passed = failed = 0
    for group in [
        image.warnings(kernel),
        image.coverage(kernel, args.verifier),
        image.style(args.linux),
        features.own_tests(kernel),
        attacks.overwrites(kernel),
        attacks.responses(kernel),
        attacks.lkdtm(kernel),
        disclosure.reads(kernel),
        disclosure.debugger(kernel),
        disclosure.copies(kernel),
        disclosure.stack(kernel),
        disclosure.seeds(kernel),
        features.features(kernel),
        features.selftests(kernel),
        features.load(kernel, args.load_seconds),
        counts.count(kernel, args.plain_build),
    ]:
        for title, holds in group:
            print(f"{'PASS' if holds else 'FAIL'}: {title}", flush=True)
            passed += holds
            failed += not holds
    print(f"The logs are in {kernel.build / 'logs'}.")
    print(f"{passed} passed, {failed} failed")
    return 1 if failed else 0


sys.exit(main())
