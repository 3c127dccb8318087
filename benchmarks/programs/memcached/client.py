#!/usr/bin/env python3
"""Sends batches of requests to a memcached on loopback: client.py PORTFILE REQUESTS.

Prints a digest of the replies. Only the server's CPU time is measured.
"""

import hashlib
import socket
import sys
import time
from pathlib import Path

PATIENCE = 20  # Seconds.


def wait_for_port(path: Path) -> int:
    """The server renames this file into place once it listens."""
    deadline = time.monotonic() + PATIENCE
    while not path.exists():
        if time.monotonic() > deadline:
            sys.exit("memcached did not start")
        time.sleep(0.002)
    return int(path.read_text().split()[2])


def main() -> None:
    port_file, requests = map(Path, sys.argv[1:])
    replies = hashlib.sha256()
    address = ("127.0.0.1", wait_for_port(port_file))
    with socket.create_connection(address, PATIENCE) as server:
        for batch in requests.read_bytes().split(b"\r\nmn\r\n")[:-1]:
            server.sendall(batch + b"\r\nmn\r\n")
            reply = b""
            while not reply.endswith(b"MN\r\n"):
                if not (more := server.recv(1 << 16)):
                    sys.exit("memcached closed the connection")
                reply += more
            if b"ERROR" in reply:
                sys.exit("memcached rejected a request")
            replies.update(reply)
    print(replies.hexdigest())


if __name__ == "__main__":
    main()
