"""Holds a protected program against its unprotected twin.

The arguments after `--` are compiled three times: by plain Clang, and with the
shadow stack with and without elision. All three programs must succeed with the
same output, which is passed on for FileCheck. Then each attack point (see
attack.h) is fired in turn: it must hijack the plain program, which is the
control, and be reported by both protected ones.

Two of those arguments are not Clang's:

  --library=FILE  builds FILE in the same ways, as a lazily bound shared library,
                  and links the program with it.
  --recover       also builds with -fsanitize-recover=shadowstack. That program
                  must report each attack, and then finish as if there were none.
"""

import argparse
import os
import re
import resource
import shlex
import signal
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

Result = subprocess.CompletedProcess[str]

WARNINGS = ["-Wall", "-Wextra", "-Werror"]
LIBRARY_OPTION = "--library="
RECOVER_OPTION = "--recover"
REPORT = "ERROR: Backstop: return-address-mismatch"
TIMEOUT_SECONDS = 300


def fail(problem: str, result: Result) -> NoReturn:
    sys.exit(
        f"error: {problem}\n$ {shlex.join(map(str, result.args))}\n"
        f"{result.stdout}{result.stderr}exit status: {result.returncode}"
    )


def compile_with(command: list[str], output: Path) -> None:
    command = [*command, *WARNINGS, "-o", str(output)]
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode:
        fail("the build failed", result)


def build(compiler: list[str], arguments: list[str], folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    libraries = [each for each in arguments if each.startswith(LIBRARY_OPTION)]
    arguments = [each for each in arguments if each not in libraries]
    flags = [each for each in arguments if each.startswith("-")]
    for option in libraries:
        source = Path(option.removeprefix(LIBRARY_OPTION))
        library = folder / f"lib{source.stem}.so"
        compile_with([*compiler, *flags, "-fPIC", "-shared", str(source)], library)
        arguments += [str(library), "-Wl,-z,lazy"]
    compile_with([*compiler, *arguments], folder / "program")
    return folder / "program"


def run(program: Path, attack: str = "") -> Result:
    return subprocess.run(
        [program],
        cwd=program.parent,  # Profilers leave files behind.
        env={**os.environ, "ATTACK": attack, "BACKSTOP_OPTIONS": "symbolize=0"},
        capture_output=True,
        text=True,
        errors="replace",
        timeout=TIMEOUT_SECONDS,
    )


def was_hijacked(result: Result) -> bool:
    return "HIJACKED" in result.stdout


def was_stopped(result: Result) -> bool:
    return (
        result.returncode == -signal.SIGABRT
        and REPORT in result.stderr
        and not was_hijacked(result)
    )


@dataclass
class Twins:
    """One program, built without and with protection."""

    plain: Path
    protected: list[Path]

    def check_behaviour(self) -> tuple[str, list[str]]:
        """Returns the common output, and the names of the attack points."""
        expected = run(self.plain)
        if expected.returncode or was_hijacked(expected):
            fail("the unprotected program failed", expected)
        for program in self.protected:
            result = run(program)
            if result.returncode or result.stdout != expected.stdout:
                fail(f"expected success, with this output:\n{expected.stdout}", result)
        points = re.findall(r"^attack point (.+)$", expected.stderr, re.MULTILINE)
        if not points:
            fail("the program has no attack point", expected)
        return expected.stdout, sorted(set(points))

    def check_stopped(self, point: str) -> None:
        for program in self.protected:
            result = run(program, point)
            if not was_stopped(result):
                fail(f"ATTACK={point} was not reported", result)


def check_recovery(program: Path, point: str, output: str) -> None:
    result = run(program, point)
    if result.returncode or REPORT not in result.stderr or result.stdout != output:
        fail(f"no recovery from ATTACK={point} with this output:\n{output}", result)


def build_twins(options: argparse.Namespace, arguments: list[str]) -> Twins:
    unelided = [*options.protected, "-fno-sanitize-shadowstack-elide"]
    return Twins(
        build(options.plain, arguments, options.work / "plain"),
        [
            build(options.protected, arguments, options.work / "elided"),
            build(unelided, arguments, options.work / "unelided"),
        ],
    )


def make_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    for name in ("--plain", "--protected"):
        parser.add_argument(name, type=shlex.split, required=True, metavar="COMPILER")
    parser.add_argument(
        "--work", type=absolute_path, required=True, help="the folder to build in"
    )
    return parser


def absolute_path(text: str) -> Path:
    return Path(text).absolute()


def forbid_core_dumps() -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("arguments", nargs="+")
    options = parser.parse_args()
    forbid_core_dumps()

    arguments = [each for each in options.arguments if each != RECOVER_OPTION]
    twins = build_twins(options, arguments)
    output, points = twins.check_behaviour()
    for point in points:
        control = run(twins.plain, point)
        if not was_hijacked(control):
            fail(f"the control was not hijacked by ATTACK={point}", control)
        twins.check_stopped(point)
    if RECOVER_OPTION in options.arguments:
        compiler = [*options.protected, "-fsanitize-recover=shadowstack"]
        program = build(compiler, arguments, options.work / "recover")
        for point in points:
            check_recovery(program, point, output)
    print(output, end="")


if __name__ == "__main__":
    main()
