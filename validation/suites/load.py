#!/usr/bin/env python3
"""Starts the web server in the arguments, and checks its answers under a load.

The server must listen on 127.0.0.1:8080 and serve the folder `site`, which this
fills. It must also map /renamed/NAME and /proxied/NAME.txt to /NAME.txt.
"""

import contextlib
import gzip
import http.client
import random
import re
import signal
import socket
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ADDRESS = ("127.0.0.1", 8080)
CLIENTS, REQUESTS, FILES = 8, 500, 40
KINDS = ("static", "compressed", "range", "rewritten", "proxied", "missing")
# A master replaces a worker that has died, so the clients alone might not notice.
DEATH = re.compile(r"exit(?:ed on)? signal.*|ERROR: Backstop.*")


def make_site() -> list[bytes]:
    source = random.Random(1)
    sizes = [int(2 ** source.uniform(5, 17)) for _ in range(FILES)]
    files = [source.randbytes(size).hex().encode() for size in sizes]
    Path("site").mkdir(exist_ok=True)
    for number, contents in enumerate(files):
        Path(f"site/{number}.txt").write_bytes(contents)
    return files


def ask(
    server: http.client.HTTPConnection, kind: str, number: int, file: bytes
) -> None:
    path, headers, status = f"/{number}.txt", {}, 200
    if kind == "compressed":
        headers["Accept-Encoding"] = "gzip"
    elif kind == "range":
        headers["Range"], status, file = "bytes=7-40", 206, file[7:41]
    elif kind == "rewritten":
        path = f"/renamed/{number}"
    elif kind == "proxied":
        path = f"/proxied{path}"
    elif kind == "missing":
        path, status = f"/nowhere{path}", 404
    server.request("GET", path, headers=headers)
    response = server.getresponse()
    body = response.read()
    if response.getheader("Content-Encoding") == "gzip":
        body = gzip.decompress(body)
    if response.status != status or (status != 404 and body != file):
        raise ValueError(f"{path} gave {response.status} and {len(body)} bytes")


def load(kind: str, files: list[bytes]) -> None:
    def client(seed: int) -> None:
        connection = http.client.HTTPConnection(*ADDRESS, timeout=60)
        with contextlib.closing(connection):
            for number in random.Random(seed).choices(range(FILES), k=REQUESTS):
                ask(connection, kind, number, files[number])

    try:
        with ThreadPoolExecutor(CLIENTS) as pool:
            list(pool.map(client, range(CLIENTS)))
    except (OSError, ValueError, http.client.HTTPException) as error:
        print(f"failed: {kind}: {error}")
    else:
        print(f"ok: {kind}")


def wait_for(server: subprocess.Popen[bytes]) -> None:
    while server.poll() is None:
        with contextlib.suppress(ConnectionError), socket.create_connection(ADDRESS):
            return
        time.sleep(0.1)


def main() -> None:
    files = make_site()
    with (
        tempfile.NamedTemporaryFile("a+", errors="replace") as log,
        subprocess.Popen(sys.argv[1:], stderr=log, start_new_session=True) as server,
    ):
        try:
            wait_for(server)
            for kind in KINDS:
                load(kind, files)
            # Both servers read their configuration again, and fork new workers.
            server.send_signal(signal.SIGHUP)
            time.sleep(3)
            wait_for(server)
            load("after a reload", files)
        finally:
            server.terminate()
        status = server.wait()
        log.seek(0)
        text = log.read()
    if faults := DEATH.findall(text) or status:
        print(f"failed: exit: {faults}\n{text[-4000:]}")
    else:
        print("ok: exit")


if __name__ == "__main__":
    main()
