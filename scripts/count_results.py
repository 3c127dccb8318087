"""Prints "N passed, N failed, N skipped" for the file that `lit --output` wrote.

The exit status is 0 only if some test passed and none failed.
"""

import argparse
import json
import sys
from collections import Counter
from pathlib import Path

# Every other result, known or not, is a failure.
OUTCOMES = {
    "PASS": "passed",
    "FLAKYPASS": "passed",
    "EXCLUDED": "skipped",
    "SKIPPED": "skipped",
    "UNSUPPORTED": "skipped",
    "XFAIL": "skipped",
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    path = parser.parse_args().results
    try:
        tests = json.loads(path.read_bytes())["tests"]
        counts = Counter(OUTCOMES.get(test["code"], "failed") for test in tests)
    except (OSError, ValueError, KeyError, TypeError) as error:
        sys.exit(f"error: cannot read lit's results from {path}: {error}")
    print(", ".join(f"{counts[key]} {key}" for key in ("passed", "failed", "skipped")))
    return 0 if counts["passed"] and not counts["failed"] else 1


if __name__ == "__main__":
    sys.exit(main())
