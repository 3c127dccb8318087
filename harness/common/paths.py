"""The folders of the source tree that the commands refer to."""

from pathlib import Path

# The package is imported through a symbolic link, which this must resolve.
ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"
BENCHMARKS = ROOT / "benchmarks"
