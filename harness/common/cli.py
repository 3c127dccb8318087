"""The entry point of every command, and the options that several commands take."""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path

from .errors import HarnessError
from .output import progress
from .paths import BUILD


def run_main(main: Callable[[], None]) -> None:
    """Runs a command, and turns expected failures into a message and a status."""
    name = Path(sys.argv[0]).name
    try:
        main()
    except (HarnessError, OSError) as error:
        sys.exit(f"{name}: error: {error}")
    except KeyboardInterrupt:
        progress(f"{name}: interrupted")
        sys.exit(130)


def positive(text: str) -> int:
    """Parses an option's value as a positive whole number, for argparse."""
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"'{text}' is not a positive whole number")
    return int(text)


def add_source_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("sources").add_argument
    add(
        "--cache",
        type=Path,
        default=BUILD / "benchmarks" / "cache",
        metavar="FOLDER",
        help="sources, builds and inputs (default: build/benchmarks/cache)",
    )
    add(
        "--tarballs",
        type=Path,
        metavar="FOLDER",
        help="read PACKAGE_VERSION.orig.tar.* here, not from apt",
    )


def add_toolchain_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("compilers")
    group.add_argument(
        "--toolchain",
        type=Path,
        default=BUILD,
        metavar="FOLDER",
        help="Backstop's build or installation folder (default: build)",
    )
    group.add_argument(
        "--clang", default="clang-22", help="the stock compiler (default: clang-22)"
    )
