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


def lacks_flag(kernel: Kernel) -> list[Path]:
    """The objects of vmlinux that were compiled from C without the flag."""
    members = subprocess.check_output(
        ["llvm-ar-22", "t", "vmlinux.a"], cwd=kernel.build, text=True
    ).split()
    lacking = []
    for member in map(Path, members):
        saved = kernel.build / member.parent / f".{member.name}.cmd"
        command = saved.read_text().partition("\n")[0]
        if re.search(r"\.c\b", command) and "-fsanitize=shadowstack" not in command:
            lacking.append(member)
    return lacking


def coverage(kernel: Kernel, verifier: Path) -> Results:
    report = verify(verifier, kernel.build / "vmlinux")
    if not kernel.protected:
        yield "the verifier finds no protection", report["mechanisms"] == {}
        return
    yield "the verifier proves each claim of vmlinux", is_proved(report)
    if not report["mechanisms"]:
        return
    functions = report["mechanisms"]["shadowstack"]
    covered = len(functions["protected"]) + len(functions["elided"])
    rest = sorted(
        f"{each['detail']}: {each['name'] or hex(each['address'])}\n"
        for standing in UNCOVERED
        for each in functions[standing]
    )
    listing = kernel.build / "unprotected.txt"
    listing.write_text("".join(rest))
    # The total includes assembly, so the share of C functions is higher still.
    total = covered + len(rest)
    yield (
        f"{covered} of {total} functions ({covered / total:.1%}) are covered; "
        f"{listing} lists the rest",
        covered >= LEAST_COVERAGE * total,
    )
    yield "each C file of vmlinux has the flag", not lacks_flag(kernel)

    root = kernel.build / "root"
    gate = ["--require=shadowstack", "--ignore=landing"]
    for name in ("lkdtm.ko", "test.ko"):
        report = verify(verifier, root / name, *gate)
        yield f"the verifier proves each claim of {name}", is_proved(report)
    report = verify(verifier, root / "test-plain.ko", *gate)
    yield (
        "the verifier finds no protection in a plain module",
        report["mechanisms"] == {},
    )
    imports = {
        name: b"backstop_shadowstack_v1"
        in subprocess.check_output(["llvm-nm-22", "-u", root / name])
        for name in ("test.ko", "test-plain.ko")
    }
    needs_shadows = imports["test.ko"] and not imports["test-plain.ko"]
    yield "only a protected module needs a kernel with shadows", needs_shadows


def style(linux: Path) -> Results:
    folder = Path(__file__).resolve().parents[2]
    command = [str(linux / "scripts/checkpatch.pl"), f"--root={linux}", "--quiet"]
    # It would ask for <linux/nmi.h>, which lacks what <asm/nmi.h> declares.
    command.append("--ignore=INCLUDE_LINUX")
    for what, options, patterns in [
        ("files", ["--file"], ["*.[chS]", "Kconfig"]),
        ("patches", ["--no-signoff"], ["*.patch"]),
    ]:
        files = [str(file) for each in patterns for file in folder.rglob(each)]
        done = subprocess.run(
            [*command, *options, *files], cwd=linux, capture_output=True, text=True
        )
        if done.returncode:
            print(done.stdout, done.stderr)
        yield f"checkpatch accepts the {what}", done.returncode == 0
