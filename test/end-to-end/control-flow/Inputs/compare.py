"""Holds a protected program against its unprotected twin.

The arguments after `--` are compiled by plain Clang, with the shadow stack with and
without elision, and with the variants that `--variants` chooses. All these programs
must succeed with the same output, which is passed on for FileCheck. Then each attack
point (see attack.h) is fired in turn: it must hijack the plain program, which is the
control, and be reported by the protected ones. Under an overwriting epilogue or the
split stack it must have no effect instead, unless a remark has said that its
function is not protected.

Three of those arguments are not Clang's:

  --library=FILE  builds FILE in the same ways, as a lazily bound shared library,
                  and links the program with it.
  --recover       also builds with -fsanitize-recover=shadowstack. That program
                  must report each attack, and then finish as if there were none.
  --without=A,B   leaves out these options, or families of them, which the driver
                  refuses to combine with the other flags.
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

import variants

Result = subprocess.CompletedProcess[str]

WARNINGS = ["-Wall", "-Wextra", "-Werror"]
LIBRARY_OPTION = "--library="
RECOVER_OPTION = "--recover"
WITHOUT_OPTION = "--without="
REPORT = "ERROR: Backstop: return-address-mismatch"
TIMEOUT_SECONDS = 300


def fail(problem: str, result: Result) -> NoReturn:
    sys.exit(
        f"error: {problem}\n$ {shlex.join(map(str, result.args))}\n"
        f"{result.stdout}{result.stderr}exit status: {result.returncode}"
    )


def compile_with(command: list[str], output: Path) -> None:
    command = [*command, *WARNINGS, "-o", str(output)]
    if "-fsanitize=splitstack" in command:
        command.append("-Rpass-missed=splitstack")
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode:
        fail("the build failed", result)
    output.with_suffix(".log").write_text(result.stdout + result.stderr)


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


def is_left_unprotected(program: Path, function: str) -> bool:
    remark = rf"did not protect '(__regcall\d__)?{function}(\.body)?'"
    return bool(re.search(remark, program.with_suffix(".log").read_text()))


def guards_returns(variant: str) -> bool:
    return "decoy" not in variant and "alone" not in variant


def undoes_attacks(variant: str) -> bool:
    return "overwrite" in variant or "splitstack" in variant


@dataclass
class Twins:
    """One program, built without and with protection."""

    plain: Path
    protected: dict[str, Path]  # By variant.

    def check_behaviour(self) -> tuple[str, list[str]]:
        """Returns the common output, and the names of the attack points."""
        expected = run(self.plain)
        if expected.returncode or was_hijacked(expected):
            fail("the unprotected program failed", expected)
        for program in self.protected.values():
            result = run(program)
            if result.returncode or result.stdout != expected.stdout:
                fail(f"expected success, with this output:\n{expected.stdout}", result)
        points = re.findall(r"^attack point (.+)$", expected.stderr, re.MULTILINE)
        if not points:
            fail("the program has no attack point", expected)
        return expected.stdout, sorted(set(points))

    def check_stopped(self, point: str, victim: str = "") -> None:
        """The victim is a pattern for function names, by default the point's own."""
        for variant, program in self.protected.items():
            if not guards_returns(variant) or is_left_unprotected(
                program, victim or point.partition(":")[0]
            ):
                continue
            result = run(program, point)
            if undoes_attacks(variant):
                if result.returncode or was_hijacked(result):
                    fail(f"ATTACK={point} was not undone", result)
            elif not was_stopped(result):
                fail(f"ATTACK={point} was not reported", result)


def check_recovery(program: Path, point: str, output: str) -> None:
    result = run(program, point)
    if result.returncode or REPORT not in result.stderr or result.stdout != output:
        fail(f"no recovery from ATTACK={point} with this output:\n{output}", result)


def choose_variants(wanted: str, arguments: list[str]) -> list[str]:
    refused = {
        option
        for each in arguments
        if each.startswith(WITHOUT_OPTION)
        for option in each.removeprefix(WITHOUT_OPTION).split(",")
    }
    # The same test gets the same sample, wherever the tree is.
    seed = " ".join(map(os.path.basename, arguments))
    chosen = [
        "+".join(
            option
            for option in variant.split("+")
            if refused.isdisjoint({option, option.partition("-")[0]})
        )
        for variant in variants.choose(wanted, seed)
    ]
    return list(dict.fromkeys(["default", "no-elide", *filter(None, chosen)]))


def build_twins(options: argparse.Namespace, arguments: list[str]) -> Twins:
    chosen = choose_variants(options.variants, arguments)
    arguments = [each for each in arguments if not each.startswith(WITHOUT_OPTION)]
    return Twins(
        build(options.plain, arguments, options.work / "plain"),
        {
            name: build(
                options.protected + variants.flags_of(name),
                arguments,
                options.work / name,
            )
            for name in chosen
        },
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
    parser.add_argument("--variants", required=True, help="as for variants.choose")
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
        for name in twins.protected:
            if name == "no-elide" or undoes_attacks(name) or not guards_returns(name):
                continue
            flags = [*variants.flags_of(name), "-fsanitize-recover=shadowstack"]
            folder = options.work / f"{name}+recover"
            program = build(options.protected + flags, arguments, folder)
            for point in points:
                check_recovery(program, point, output)
    print(output, end="")


if __name__ == "__main__":
    main()
