"""usage: memcached.py LIBRARY FOLDER MEMCACHED

Several clients store, extend, fetch and delete values of up to 600 KB, over one
connection after another, and check each reply against a dictionary.
"""

import hashlib
import os
import random
import signal
import sys
from concurrent.futures import ThreadPoolExecutor

from compare import compare
from server import SOCKET, connect, serving

CLIENTS, CONNECTIONS, STEPS = 4, 10, 60


def step(stream, generator, key, model):
    """Returns the reply."""
    verb = generator.choice([b"set", b"set", b"append", b"get", b"get", b"delete"])
    request = b"%s %s\r\n" % (verb, key)
    if verb == b"get":
        expected = b"END\r\n"
        if key in model:
            value = model[key]
            expected = b"VALUE %s 0 %d\r\n%s\r\nEND\r\n" % (key, len(value), value)
    elif verb == b"delete":
        expected = b"DELETED\r\n" if model.pop(key, None) else b"NOT_FOUND\r\n"
    else:
        limit = generator.choice([100] * 30 + [20_000] * 9 + [600_000])
        value = generator.randbytes(
            generator.randint(1, limit if verb == b"set" else 99)
        )
        request = b"%s %s 0 0 %d\r\n%s\r\n" % (verb, key, len(value), value)
        expected = b"STORED\r\n"
        if verb == b"set":
            model[key] = value
        elif key in model:
            model[key] += value
        else:
            expected = b"NOT_STORED\r\n"

    stream.write(request)
    stream.flush()
    reply = stream.readline()
    if reply.startswith(b"VALUE"):
        reply += stream.read(len(expected) - len(reply))
    if reply != expected:
        sys.exit(f"error: {request[:60]!r} was answered by {reply[:60]!r}")
    return reply


def use_cache(client):
    generator, model, digest = random.Random(client), {}, hashlib.sha256()
    for _ in range(CONNECTIONS):
        with connect() as connection, connection.makefile("rwb") as stream:
            for _ in range(STEPS):
                key = b"%d-%d" % (client, generator.randrange(50))
                digest.update(step(stream, generator, key, model))
    return f"client {client}: {len(model)} keys, {digest.hexdigest()}"


def scenario(environment):
    command = [sys.argv[3], "-s", SOCKET, "-t", "4", "-m", "256"]
    if os.geteuid() == 0:
        command += ["-u", "root"]
    with (
        serving(command, environment, signal.SIGTERM),
        ThreadPoolExecutor(CLIENTS) as pool,
    ):
        return "\n".join(pool.map(use_cache, range(CLIENTS)))


if __name__ == "__main__":
    compare(*sys.argv[1:], scenario)
