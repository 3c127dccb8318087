#!/usr/bin/env python3
"""Shows how the time of Backstop's machine passes grows with their input.

Compiles one ever longer function, and one ever larger module, with `llc
-time-passes`. An exponent near 1 is linear growth, and one near 2 quadratic.
"""

import argparse
import math
import re
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from harness.common.cli import add_toolchain_options, positive, run_main
from harness.common.errors import HarnessError
from harness.common.output import markdown_table, progress
from harness.common.processes import capture
from harness.common.toolchain import find_clang

PRELUDE = """\
target triple = "x86_64-unknown-linux-gnu"
declare void @external(ptr)
"""


def long_function(blocks: int) -> Iterator[str]:
    """A chain of tests. Their other arms store, call, loop back or leave early."""
    yield "define void @long(ptr %p) uwtable {\n  br label %test0"
    for n in range(blocks // 2):
        arm = [
            f"store volatile i32 {n}, ptr %p\n  br label %test{n + 1}",
            f"call void @external(ptr %p)\n  br label %test{n + 1}",
            f"store volatile i32 {n}, ptr %p\n  br label %test{n - 1}",
            f"store volatile i32 {n}, ptr %p\n  ret void",
        ][n % 4]
        yield (
            f"test{n}:\n  %value{n} = load volatile i32, ptr %p\n"
            f"  %is{n} = icmp eq i32 %value{n}, {n}\n"
            f"  br i1 %is{n}, label %arm{n}, label %test{n + 1}\narm{n}:\n  {arm}"
        )
    yield f"test{blocks // 2}:\n  ret void\n}}"


def large_module(functions: int) -> Iterator[str]:
    """Two call chains as deep as the module is long, with callers defined first.

    One is harmless and ends in a cycle. The other ends in unknown code.
    """
    for n in range(functions):
        last = "external" if n % 2 else f"f{max(n - 20, 0)}"
        callee = f"f{n + 2}" if n + 2 < functions else last
        yield (
            f"define dso_local void @f{n}(ptr %p) uwtable {{\n"
            f"  call void @{callee}(ptr %p)\n  load volatile i32, ptr %p\n  ret void\n}}"
        )


def pass_seconds(report: str) -> tuple[float, float]:
    """The CPU time of Backstop's passes and of all passes, from llc's report."""
    table = report.partition("Pass execution timing report")[2].partition(" Total\n")[0]
    own, total = [], 0.0
    for line in table.splitlines():
        # The last two columns are CPU time and wall-clock time.
        if times := re.findall(r"(\d+\.\d+) \( *[\d.]+%\)", line)[-2:]:
            total += float(times[0])
            if "Backstop" in line:
                own.append(float(times[0]))
    if not own:
        raise HarnessError("llc ran no pass whose name contains 'Backstop'")
    return sum(own), total


def measure(
    llc: list[str], generate: Callable[[int], Iterator[str]], unit: str, largest: int
) -> str:
    rows = [[unit.capitalize(), "Backstop", "Each", "Exponent", "All passes"]]
    previous = 0.0
    for size in (max(largest >> shift, 2) for shift in (3, 2, 1, 0)):
        progress(f"compiling {size} {unit}")
        with tempfile.TemporaryDirectory() as scratch:
            source, report = Path(scratch, "input.ll"), Path(scratch, "times")
            source.write_text("\n".join([PRELUDE, *generate(size)]))
            capture([*llc, source, f"-info-output-file={report}"])
            own, total = pass_seconds(report.read_text())
        exponent = f"{math.log2(own / previous):.2f}" if own and previous else ""
        each = f"{own / size * 1e6:.2f} us"
        rows.append([str(size), f"{own:.4f} s", each, exponent, f"{total:.2f} s"])
        previous = own
    return markdown_table(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add(
        "--blocks",
        type=positive,
        default=100_000,
        help="in the longest function (default: 100000)",
    )
    add(
        "--functions",
        type=positive,
        default=50_000,
        help="in the largest module (default: 50000)",
    )
    add(
        "-O", dest="level", choices="0123", default="2", help="llc's level (default: 2)"
    )
    add(
        "--mechanism",
        choices=("shadowstack", "splitstack", "xom", "diversify"),
        default="shadowstack",
        help="whose passes to time (default: shadowstack)",
    )
    add_toolchain_options(parser)
    options = parser.parse_args()

    plugin = options.toolchain.resolve() / "lib" / "backstop" / "BackstopPasses.so"
    if not plugin.is_file():
        raise HarnessError(f"{plugin} is missing; build Backstop, or pass --toolchain")
    llc = [str(find_clang(options.clang).resolve().with_name("llc")), f"-load={plugin}"]
    llc += [f"-O{options.level}", "-time-passes", "-filetype=obj", "-o", "/dev/null"]
    llc += [f"-backstop-{options.mechanism}=abort", "-backstop-diversify-seed=1"]
    print(measure(llc, long_function, "blocks", options.blocks), end="\n\n", flush=True)
    print(measure(llc, large_module, "functions", options.functions))


if __name__ == "__main__":
    run_main(main)
