"""Prints the heap-misuse matrix as a Markdown table, for docs/reference/heap-misuse.md.

Debian ships mimalloc without its secure mode, so that is built from Debian's
source package, which apt fetches into the build folder.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import misuse

from harness.common.cli import run_main
from harness.common.paths import BUILD
from harness.common.sources import Sources

COLUMNS = [
    "glibc=glibc",
    "Scudo=scudo",
    "mimalloc, secure=mimalloc",
    "FreeGuard=freeguard",
    "FreeGuard, checking freed=freeguard:freeguard_check_freed=1",
    "FreeGuard, sweeping=freeguard:freeguard_sweep=1",
    "Oscar=oscar",
    "Oscar, batched=oscar:oscar_mode=batched",
    "Oscar, shared=oscar:oscar_mode=shared",
]


def find_clang(build):
    cache = (build / "CMakeCache.txt").read_text()
    return re.search(r"(?m)^BACKSTOP_CLANG:\w+=(.*)", cache)[1]


def build_mimalloc(clang, work):
    library = work / "libmimalloc-secure.so"
    if not library.exists():
        source = work / "mimalloc"
        shutil.rmtree(source, ignore_errors=True)
        shutil.unpack_archive(Sources(work, None).tarball("mimalloc"), source)
        (top,) = source.iterdir()
        flags = "-O2 -w -shared -fPIC -fno-builtin-malloc -ftls-model=initial-exec"
        flags += " -DNDEBUG -DMI_SECURE=4 -DMI_MALLOC_OVERRIDE -DMI_SHARED_LIB"
        files = [f"-I{top}/include", top / "src/static.c", "-o", library]
        subprocess.run([clang, *flags.split(), *files], check=True)
    return library


def find_library(name, clang, build, work):
    if name == "scudo":
        query = [clang, "-print-file-name=libclang_rt.scudo_standalone-x86_64.so"]
        return Path(subprocess.check_output(query, text=True).strip())
    if name == "mimalloc":
        return build_mimalloc(clang, work)
    return Path(name) if "/" in name else build / f"lib/libbackstop-{name}.so"


def environment_of(allocator, clang, build, work):
    name, _, options = allocator.partition(":")
    if name == "glibc":
        return {}
    library = find_library(name, clang, build, work)
    if not library.is_file():
        sys.exit(f"error: {library} does not exist")
    return {
        "LD_PRELOAD": str(library.resolve()),
        "BACKSTOP_OPTIONS": f"symbolize=0:{options}".rstrip(":"),
        "MIMALLOC_SHOW_ERRORS": "1",
    }


def describe(cells):
    return " / ".join(
        f"{misuse.percent(cell, 'detected')}"
        + ("†" if misuse.percent(cell, "only_warned") >= 50 else "")
        for cell in cells
    )


def print_row(cells):
    print("|", " | ".join(cells), "|", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "columns",
        nargs="*",
        default=COLUMNS,
        metavar="NAME=LIBRARY[:OPTIONS]",
        help="LIBRARY is glibc, scudo, mimalloc, one of ours by name, or a path; "
        "OPTIONS go into BACKSTOP_OPTIONS. Harm is shown for the first column.",
    )
    parser.add_argument("--runs", type=int, default=100, help="for each figure")
    parser.add_argument("--slow-runs", type=int, default=10, help="after 1 GiB")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--build", type=Path, default=BUILD)
    options = parser.parse_args()

    clang = find_clang(options.build)
    work = options.build.resolve() / "heap-misuse"
    work.mkdir(exist_ok=True)
    program, source = work / "misuse", Path(__file__).with_name("misuse.c")
    flags = ["-O1", "-fno-builtin", "-pthread", "-Wl,-z,now"]
    subprocess.run([clang, *flags, source, "-o", program], check=True)
    columns = {
        name: environment_of(allocator, clang, options.build, work)
        for name, _, allocator in (column.partition("=") for column in options.columns)
    }

    print_row(["Misuse", f"Harm with {next(iter(columns))}", *columns])
    print("|---" * (len(columns) + 2) + "|")
    for row in misuse.ROWS:
        runs = options.slow_runs if row.slow else options.runs
        results = [
            misuse.measure([program], environment, row, runs, options.jobs)
            for environment in columns.values()
        ]
        harm = misuse.rates(results[0], "harmed")
        print_row([row.title, harm, *map(describe, results)])


if __name__ == "__main__":
    run_main(main)
