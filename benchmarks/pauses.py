#!/usr/bin/env python3
"""Measures how long an allocator makes a program wait.

The first table comes from micro/Pauses.c, for heaps of two sizes. The second has the
time that memcached takes to answer one request, as its client sees it.
Both are elapsed times, and need a quiet machine.
"""

import argparse
import os
import random
import socket
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from harness.benchmarks.allocators import Allocators
from harness.benchmarks.flagsets import COMMON_FLAGS, FlagSet, parse_flag_sets
from harness.common.cli import (
    add_source_options,
    add_toolchain_options,
    positive,
    run_main,
)
from harness.common.errors import HarnessError
from harness.common.output import markdown_table
from harness.common.paths import BENCHMARKS, BUILD
from harness.common.processes import capture
from harness.common.sources import Sources
from harness.common.toolchain import Toolchain

REQUESTS_PER_CONNECTION = 100


def time_heap(program: Path, flag_set: FlagSet, mebibytes: int) -> list[str]:
    words = capture(["env", *flag_set.environment, program, str(mebibytes)]).split()
    return [f"{float(words[0]):,.0f}", f"{float(words[1]):,.1f}"]


def connect(path: Path, server: subprocess.Popen[bytes]) -> socket.socket:
    while server.poll() is None:
        client = socket.socket(socket.AF_UNIX)
        if not client.connect_ex(str(path)):
            return client
        client.close()
        time.sleep(0.01)
    raise HarnessError(f"memcached has ended with status {server.returncode}")


def time_request(client: socket.socket, numbers: random.Random) -> float:
    """Returns microseconds. One request in ten stores an item of up to 4 KiB."""
    key, size = numbers.randrange(20000), numbers.randrange(4096)
    request, ending = b"get %d\r\n" % key, b"END\r\n"
    if not numbers.randrange(10):
        request = b"set %d 0 0 %d\r\n%s\r\n" % (key, size, b"v" * size)
        ending = b"STORED\r\n"
    reply = b""
    start = time.perf_counter_ns()
    client.sendall(request)
    while not reply.endswith(ending):
        if not (more := client.recv(1 << 16)):
            raise HarnessError("memcached has closed the connection")
        reply += more
    return (time.perf_counter_ns() - start) / 1000


def time_server(
    flag_set: FlagSet, path: Path, options: argparse.Namespace
) -> list[str]:
    command = [
        "env",
        *flag_set.environment,
        options.memcached,
        "-s",
        path,
        "-u",
        "root",
    ]
    numbers = random.Random(1)
    times = []
    with subprocess.Popen(command) as server:
        try:
            for _ in range(options.connections):
                with connect(path, server) as client:
                    for _ in range(REQUESTS_PER_CONNECTION):
                        times.append(time_request(client, numbers))
        finally:
            server.kill()
    cuts = statistics.quantiles(times, n=1000)
    return [f"{cuts[rank - 1]:,.1f}" for rank in (500, 990, 999)]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add(
        "flag_sets",
        nargs="*",
        default=["freeguard", "freeguard-sweep"],
        metavar="SET",
        help="allocators to preload, as for compare.py (default: FreeGuard's two)",
    )
    add(
        "--heap",
        type=positive,
        default=1024,
        metavar="MIB",
        help="the larger heap, which has ten times the other (default: 1024)",
    )
    add(
        "--connections",
        type=positive,
        default=1000,
        metavar="N",
        help=f"each makes {REQUESTS_PER_CONNECTION} requests (default: 1000)",
    )
    add(
        "--memcached",
        type=Path,
        default=BUILD / "servers/memcached/usr/bin/memcached",
        metavar="PATH",
        help="(default: the one that scripts/install-packages.sh test unpacks)",
    )
    add_source_options(parser)
    add_toolchain_options(parser)
    return parser.parse_args()


def main() -> None:
    options = parse_arguments()
    cache = options.cache.resolve()
    toolchain = Toolchain(options.clang, options.toolchain, cache)
    allocators = Allocators(toolchain, Sources(cache, options.tarballs), cache)
    flag_sets = parse_flag_sets(options.flag_sets, allocators.locate)
    for flag_set in flag_sets:
        if flag_set.flags:
            raise HarnessError(f"{flag_set.name} is not an allocator to preload")
    if not options.memcached.is_file():
        raise HarnessError(f"{options.memcached} does not exist; pass --memcached")

    # Waking a thread on another CPU would take longer than the request.
    os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
    heaps = [["Allocator", "MiB", "Nanoseconds to replace", "Longest pause in ms"]]
    servers = [["Allocator", "Median in microseconds", "99%", "99.9%"]]
    with tempfile.TemporaryDirectory() as scratch:
        program = Path(scratch, "pauses")
        source = BENCHMARKS / "micro" / "Pauses.c"
        capture([toolchain.clang, *COMMON_FLAGS, source, "-o", program])
        for number, flag_set in enumerate(flag_sets):
            for size in (max(options.heap // 10, 1), options.heap):
                cells = time_heap(program, flag_set, size)
                heaps.append([flag_set.name, str(size), *cells])
            path = Path(scratch, f"socket{number}")
            cells = time_server(flag_set, path, options)
            servers.append([flag_set.name, *cells])
    print(markdown_table(heaps), markdown_table(servers), sep="\n\n")


if __name__ == "__main__":
    run_main(main)
