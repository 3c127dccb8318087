# SPDX-License-Identifier: GPL-2.0
"""Counts the guest's instructions for basic operations. Emulated time means nothing."""

import json
import re
from pathlib import Path
from statistics import geometric_mean, median_low

from .attacks import Results
from .kernel import Kernel

# The clock then advances by one nanosecond for each instruction.
COUNTING = ["-smp", "1", "-icount", "shift=0,sleep=off"]


def compare(counts: dict[str, int], plain: dict[str, int]) -> None:
    print(
        f"\n{'Instructions (counts, not time)':32}{'Plain':>9}{'Protected':>11} Ratio"
    )
    ratios = {name: count / plain[name] for name, count in counts.items()}
    for name, ratio in ratios.items():
        print(f"{name:32}{plain[name]:9}{counts[name]:11} {ratio:.3f}")
    print(f"{'geometric mean':52} {geometric_mean(ratios.values()):.3f}\n")


def count(kernel: Kernel, plain_build: Path) -> Results:
    """Also prints the ratios, if the plain kernel has been counted before."""
    # Timer ticks and deferred work disturb single runs, so the median counts.
    step = "operations 40"
    log = kernel.boot("counts", [step] * 9, options="norandmaps", machine=COUNTING)
    runs: dict[str, list[int]] = {}
    for name, number in re.findall(r"guest: count (.*): (\d+)", log.text):
        runs.setdefault(name, []).append(int(number))
    counts = {name: median_low(numbers) for name, numbers in runs.items()}
    (kernel.build / "counts.json").write_text(json.dumps(counts))
    yield "the operations are counted", log.passed(step) and bool(counts)

    baseline = plain_build / "counts.json"
    if kernel.protected and counts and baseline.exists():
        plain = json.loads(baseline.read_text())
        if plain.keys() == counts.keys():
            compare(counts, plain)
