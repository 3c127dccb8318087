"""Each way in which memory.c takes 16 MiB must count as 16 MiB."""

import os
import sys
from pathlib import Path
from unittest import mock

from harness.benchmarks.running import Launcher, Usage

clang, program = sys.argv[1], Path(sys.argv[2])
launcher = Launcher(clang, program.parent, sorted(os.sched_getaffinity(0)))


def run(way: str, sampled: bool = True) -> Usage:
    with mock.patch("harness.benchmarks.running.mapping_bytes", return_value=4096):
        started = launcher.start([str(program), way], program.parent, sampled=sampled)
    return started.finish(way)


idle = run("idle").true_bytes
assert 0 < idle < 2 << 20, idle
for way in ("briefly", "aliases", "unmapped", "page-tables", "mappings"):
    mebibytes = (run(way).true_bytes - idle) / 2**20
    assert 15 < mebibytes < 17.5, (way, mebibytes)

timed = run("aliases", sampled=False)
assert timed.true_bytes == 0
assert timed.peak_bytes > 60 << 20
