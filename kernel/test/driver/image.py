# SPDX-License-Identifier: GPL-2.0
"""Checks what the build has made, without running it."""

import json
import re
import subprocess
from pathlib import Path
from typing import Any

from .attacks import Results
from .kernel import Kernel

LEAST_COVERAGE = 0.95
UNCOVERED = ("opted_out", "not_protectable", "without_flag")
# checkpatch would take these headers, of linker scripts and of assembly, for C.
NOT_C = (".lds.h", "backstop_check.h")
# By these symbols, a kernel without the defence refuses a module that has it.
IMPORTS = {
    "shadowstack": "backstop_shadowstack_v1",
    "xom": "__backstop_code_start",
    "diversify": None,
}


def verify(verifier: Path, file: Path, *options: str) -> Any:
    command = [str(verifier), "--json", *options, str(file)]
    output = subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout
    return json.loads(output) if output else {"passes": False, "mechanisms": None}


def is_proved(report: Any) -> bool:
    return bool(report["passes"]) and not report["unproved"]


def warnings(kernel: Kernel) -> Results:
    text = (kernel.build / "build.log").read_text(errors="replace")
    found = re.findall(r".*(?:objtool:|modpost:|lld(?:-22)?: warning).*", text)
    for line in found[:10]:
        print(line)
    yield "objtool, modpost and the linker give no warning", not found


def lacks_flag(kernel: Kernel, mechanism: str) -> list[Path]:
    """The objects of vmlinux that were compiled from C without the flag."""
    members = subprocess.check_output(
        ["llvm-ar-22", "t", "vmlinux.a"], cwd=kernel.build, text=True
    ).split()
    lacking = []
    for member in map(Path, members):
        saved = kernel.build / member.parent / f".{member.name}.cmd"
        command = saved.read_text().partition("\n")[0]
        if re.search(r"\.c\b", command) and f"-fsanitize={mechanism}" not in command:
            lacking.append(member)
    return lacking


def exempt_objects() -> set[str]:
    """The names of the objects that Backstop's own Makefiles leave out."""
    folder = Path(__file__).resolve().parents[2] / "tree/arch/x86/backstop"
    readers = re.findall(r"(?m)^\t(\S+\.o)", (folder / "readers.mk").read_text())
    return {*readers, "arch/x86/backstop/code_read.o"}


def share(kernel: Kernel, report: Any, mechanism: str) -> Results:
    functions = report["mechanisms"][mechanism]
    covered = len(functions["protected"]) + len(functions["elided"])
    rest = sorted(
        f"{each['detail']}: {each['name'] or hex(each['address'])}\n"
        for standing in UNCOVERED
        for each in functions[standing]
    )
    listing = kernel.build / f"without-{mechanism}.txt"
    listing.write_text("".join(rest))
    # The total includes assembly, so the share of C functions is higher still.
    total = covered + len(rest)
    yield (
        f"{mechanism} covers {covered} of {total} functions ({covered / total:.1%}); "
        f"{listing} lists the rest",
        covered >= LEAST_COVERAGE * total,
    )
    exempt = {
        "xom": exempt_objects(),
        "diversify": {"arch/x86/backstop/returns.o"},
    }.get(mechanism, set())
    lacking = set(map(str, lacks_flag(kernel, mechanism)))
    yield f"each C file of vmlinux has {mechanism}, or is exempt", lacking <= exempt


def coverage(kernel: Kernel, verifier: Path) -> Results:
    report = verify(verifier, kernel.build / "vmlinux")
    if not kernel.protected:
        yield "the verifier finds no protection", report["mechanisms"] == {}
        return
    yield "the verifier proves each claim of vmlinux", is_proved(report)
    if not report["mechanisms"]:
        return
    mechanisms = list(filter(kernel.has, IMPORTS))
    for mechanism in mechanisms:
        yield from share(kernel, report, mechanism)

    root = kernel.build / "root"
    gate = [f"--require={','.join(mechanisms)}", "--ignore=landing"]
    for name in ("lkdtm.ko", "test.ko"):
        report = verify(verifier, root / name, *gate)
        yield f"the verifier proves each claim of {name}", is_proved(report)
    report = verify(verifier, root / "test-plain.ko", *gate)
    yield (
        "the verifier finds no protection in a plain module",
        report["mechanisms"] == {},
    )
    protected, plain = (
        subprocess.check_output(["llvm-nm-22", "-u", root / name], text=True)
        for name in ("test.ko", "test-plain.ko")
    )
    for symbol in filter(None, map(IMPORTS.get, mechanisms)):
        yield (
            f"only a protected module needs {symbol}",
            symbol in protected and symbol not in plain,
        )


def style(linux: Path) -> Results:
    folder = Path(__file__).resolve().parents[2]
    command = [str(linux / "scripts/checkpatch.pl"), f"--root={linux}", "--quiet"]
    # It would ask for <linux/nmi.h>, which lacks what <asm/nmi.h> declares.
    command.append("--ignore=INCLUDE_LINUX")
    for what, options, patterns in [
        ("files", ["--file"], ["*.[chS]", "Kconfig"]),
        ("patches", ["--no-signoff"], ["*.patch"]),
    ]:
        found = (file for each in patterns for file in folder.rglob(each))
        files = [str(file) for file in found if not file.name.endswith(NOT_C)]
        done = subprocess.run(
            [*command, *options, *files], cwd=linux, capture_output=True, text=True
        )
        if done.returncode:
            print(done.stdout, done.stderr)
        yield f"checkpatch accepts the {what}", done.returncode == 0
