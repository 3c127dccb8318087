"""Tries each pair of mechanisms, and each with each of Clang's sanitizers.

A pair is either refused by the driver, or works: program.cpp runs correctly, and
both halves still notice their bugs. Anything else is an error. The result is
compared with the table in PAGE.
"""

import argparse
import difflib
import itertools
import os
import re
import resource
import shlex
import signal
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from features import MECHANISMS, SANITIZERS, Feature

SOURCE = Path(__file__).with_name("program.cpp")
TABLE = re.compile(r"^\| \|.*\n(\|.*\n)*", re.MULTILINE)
REFUSAL = re.compile(r"^backstop-clang\+\+: error: .* not allowed with ", re.MULTILINE)
COMPLAINT = re.compile(r"ERROR|WARNING: \w+Sanitizer|runtime error|Backstop")
TOOLS = "BACKSTOP ASAN HWASAN LSAN MSAN NSAN RTSAN TSAN TYSAN UBSAN"
ENVIRONMENT = {f"{tool}_OPTIONS": "symbolize=0" for tool in TOOLS.split()}


class BrokenError(Exception):
    pass


def run(program: Path, bug: str = "") -> str:
    """What the program prints to either stream, and then how it ends."""
    done = subprocess.run(
        # The arguments are for libFuzzer.
        [program, "-seed=1", "-runs=10000000", "-verbosity=0"],
        env={**ENVIRONMENT, "BUG": bug},
        cwd=program.parent,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
        timeout=300,
    )
    status = done.returncode
    ending = signal.Signals(-status).name if status < 0 else f"status {status}"
    return done.stdout + ending


def build(command: list[str], program: Path) -> None:
    done = subprocess.run([*command, "-o", program], capture_output=True, text=True)
    if done.returncode:
        raise BrokenError(f"it does not build:\n{done.stderr}")


def check_works(command: list[str], features: tuple[Feature, ...]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "program")
        build(command, program)
        output = run(program)
        if not output.endswith("FINE\nstatus 0") or COMPLAINT.search(output):
            raise BrokenError(f"the correct program gives:\n{output}")
        for feature in features:
            if feature.bug and feature.outcome not in (
                got := run(program, feature.bug)
            ):
                raise BrokenError(f"{feature.bug} gives no '{feature.outcome}':\n{got}")


def check_control(command: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "program")
        build(command, program)
        for bug in {each.bug for each in MECHANISMS + SANITIZERS} - {""}:
            if (output := run(program, bug)) != "HARM\nstatus 0":
                raise BrokenError(f"unprotected, {bug} does no harm:\n{output}")


def check_complete(compiler: str) -> None:
    text = subprocess.check_output([compiler, "--help"], text=True)
    names = re.findall(r"^  -fsanitize=([a-z-]+)$", text, re.MULTILINE)
    if set(names) != {each.family for each in MECHANISMS}:
        raise BrokenError(f"features.py must list these mechanisms: {names}")


def try_pair(options: argparse.Namespace, pair: tuple[Feature, Feature]) -> str:
    command = options.command + shlex.split(" ".join(each.flags for each in pair))
    asked = subprocess.run([*command, "-###"], capture_output=True, text=True)
    if asked.returncode and REFUSAL.search(asked.stderr):
        return "**no**"
    if options.variants == "all" or not any(each.parent for each in pair):
        try:
            check_works(command, pair)
        except (BrokenError, subprocess.TimeoutExpired) as error:
            print(f"error: {shlex.join(command)}\n{error}\n", file=sys.stderr)
            return "BROKEN"
    return "yes"


def label(feature: Feature) -> str:
    code = " without ".join(f"`{word}`" for word in feature.name.split(" without "))
    return f"+ {code}" if feature.parent else code


def make_table(options: argparse.Namespace) -> str:
    pairs = [
        *itertools.combinations(MECHANISMS, 2),
        *itertools.product(MECHANISMS, SANITIZERS),
    ]
    pairs = [(one, other) for one, other in pairs if one.family != other.family]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = pool.map(lambda pair: try_pair(options, pair), pairs)
        cells = dict(zip(map(frozenset, pairs), results, strict=True))
    lines = ["| | " + " | ".join(map(label, MECHANISMS)) + " |"]
    lines.append("|---" * (len(MECHANISMS) + 1) + "|")
    # Sanitizers with the same answers share a row.
    rows: dict[tuple[str, ...], list[str]] = {}
    for row in MECHANISMS + SANITIZERS:
        found = (cells.get(frozenset((row, column)), "") for column in MECHANISMS)
        owner = row.name if row in MECHANISMS else ""
        rows.setdefault((owner, *found), []).append(label(row))
    for (_, *answers), labels in rows.items():
        lines.append(f"| {'; '.join(labels)} | {' | '.join(answers)} |")
    return "\n".join(lines) + "\n"


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("compiler", help="the path of backstop-clang++")
    parser.add_argument("page", type=Path, metavar="PAGE")
    parser.add_argument("--update", action="store_true", help="rewrite the table")
    parser.add_argument("--flags", type=shlex.split, default="-O2")
    parser.add_argument(
        "--variants",
        default="all",
        help="unless this is 'all', pairs with a mechanism's option are only put "
        "to the driver, and not built",
    )
    options = parser.parse_args()
    if options.update and options.variants != "all":
        parser.error("--update needs --variants=all")
    options.command = [options.compiler, *options.flags, str(SOURCE)]
    return options


def main() -> None:
    options = parse_options()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    page = options.page.read_text()
    if not (old := TABLE.search(page)):
        raise BrokenError(f"{options.page} has no table")
    check_complete(options.compiler)
    check_control(options.command)
    new = make_table(options)
    if "BROKEN" in new:
        raise BrokenError("the driver accepts pairs that do not work")
    if options.update:
        options.page.write_text(page.replace(old[0], new))
    elif new != old[0]:
        changes = difflib.unified_diff(old[0].splitlines(), new.splitlines(), n=0)
        print(*changes, sep="\n", file=sys.stderr)
        raise BrokenError(f"{options.page} is out of date; use --update")


if __name__ == "__main__":
    try:
        main()
    except (BrokenError, OSError) as error:
        sys.exit(f"error: {error}")
