#!/usr/bin/env python3
"""Writes a seeded input of roughly SIZE bytes: generate.py KIND SIZE.

Each kind imitates the statistics that its consumer cares about, such as word
frequencies for a compressor or motion for a video encoder.
"""

import argparse
import functools
import itertools
import json
import math
import random
import struct
import sys
from collections.abc import Iterator

rng = random.Random(1)


@functools.cache
def vocabulary() -> tuple[list[str], list[float]]:
    syllables = [
        c + v for c in "tnshrdlcmpbg" for v in ("e", "a", "o", "i", "ur", "en")
    ]
    found = ["".join(rng.choices(syllables, k=rng.randint(1, 4))) for _ in range(20000)]
    return found, list(itertools.accumulate(1 / rank for rank in range(1, 20001)))


def words(count: int) -> list[str]:
    """Words with the frequencies of Zipf's law."""
    known, weights = vocabulary()
    return rng.choices(known, cum_weights=weights, k=count)


def log() -> Iterator[bytes]:
    """A web server's access log."""
    agents = ["Mozilla/5.0 (X11; Linux x86_64) Firefox/115.0", "curl/7.88.1", "Bot/2.1"]
    for second in itertools.count():
        address = f"10.{rng.randrange(4)}.{rng.randrange(256)}.{rng.randrange(256)}"
        user = rng.choice(["-", "-", "{}.{}@{}.example".format(*words(3))])
        clock = f"{second // 3600 % 24:02}:{second // 60 % 60:02}:{second % 60:02}"
        method = rng.choice(["GET", "GET", "GET", "POST", "PUT"])
        path = "/".join(words(rng.randint(1, 4)))
        path += rng.choice([".html", ".png", ".js", f"?id={rng.randrange(10**5)}&q=1"])
        status = rng.choice([200, 200, 200, 200, 304, 404, 503])
        yield (
            f'{address} {user} [2020-02-20T{clock}Z] "{method} /{path} HTTP/1.1" '
            f'{status} {rng.randrange(50000)} "{rng.choice(agents)}"\n'
        ).encode()


def archive() -> Iterator[bytes]:
    """Prose, logs and binary records in turn, like a backup."""
    lines = log()
    while True:
        for _ in range(400):
            yield (" ".join(words(rng.randint(4, 20))).capitalize() + ".\n").encode()
        yield from itertools.islice(lines, 200)
        for number in range(600):
            yield struct.pack("<IHHd", number, rng.randrange(40), 7, rng.random())


def proteins() -> Iterator[bytes]:
    """FASTA sequences. One in 400 is a mutated relative of the first."""
    acids = "LAGVESIKRDTPNQFYMHCW"
    weights = [
        97,
        83,
        71,
        69,
        67,
        66,
        59,
        58,
        55,
        55,
        54,
        47,
        41,
        39,
        39,
        29,
        24,
        23,
        14,
        11,
    ]

    def chain(length: int) -> str:
        return "".join(rng.choices(acids, weights, k=length))

    query = chain(250)
    yield f">query\n{query}\n".encode()
    for number in itertools.count(1):
        sequence = chain(rng.randint(80, 600))
        if number % 400 == 0:
            kept = rng.uniform(0.3, 0.9)
            sequence = sequence[:50] + "".join(
                acid
                if rng.random() < kept
                else chain(rng.choice([0, 1, 1, 1, 1, 1, 2]))
                for acid in query
            )
        yield f">sequence{number}\n{sequence}\n".encode()


def video() -> Iterator[bytes]:
    """A textured landscape that pans, with a block moving across it."""
    width, height, margin = 320, 192, 128
    scene = [
        bytes(
            int(120 + 60 * math.sin(x / 17) * math.cos(y / 11 + x / 53))
            + (x // 24 + y // 40) % 2 * 30
            + rng.randrange(12)
            for x in range(width + margin)
        )
        for y in range(height + margin)
    ]
    yield f"YUV4MPEG2 W{width} H{height} F25:1 Ip A1:1 C420jpeg\n".encode()
    for frame in itertools.count():
        left, top = frame * 3 % margin, frame % margin
        rows = [
            bytearray(row[left : left + width]) for row in scene[top : top + height]
        ]
        block = frame * 7 % (width - 64)
        for y in range(60, 124):
            rows[y][block : block + 64] = scene[y][127:63:-1]
        chroma = b"".join(row[::2] for row in rows[::2])
        yield b"FRAME\n" + b"".join(rows) + chroma + chroma[::-1]


def orders() -> Iterator[bytes]:
    """XML orders. main() supplies the root element."""
    for number in itertools.count():
        items = "".join(
            f'<item sku="{rng.randrange(300)}" quantity="{rng.randint(1, 9)}">'
            f"<name>{' '.join(words(2))}</name><price>{rng.uniform(1, 90):.2f}</price>"
            "</item>"
            for _ in range(rng.randint(1, 6))
        )
        yield (
            f'<order id="{number}" region="r{rng.randrange(12)}">'
            f"<customer>{' '.join(words(2))}</customer>{items}"
            f"<note>{' '.join(words(8))}</note></order>\n"
        ).encode()


def events() -> Iterator[bytes]:
    """JSON lines, as a web service's API returns them."""
    for number in itertools.count():
        event = {
            "id": number,
            "type": rng.choice(["push", "push", "issue", "comment", "fork"]),
            "actor": {"login": words(1)[0], "admin": rng.random() < 0.05},
            "repository": {"name": "/".join(words(2)), "stars": rng.randrange(5000)},
            "labels": words(rng.randrange(4)),
            "commits": [
                {
                    "message": " ".join(words(rng.randint(3, 9))),
                    "lines": rng.randrange(300),
                }
                for _ in range(rng.randrange(4))
            ],
        }
        yield json.dumps(event).encode() + b"\n"


def prose() -> Iterator[bytes]:
    """Paragraphs, one to a line."""
    while True:
        sentences = [words(rng.randint(4, 20)) for _ in range(rng.randint(1, 8))]
        yield (
            " ".join(" ".join(s).capitalize() + "." for s in sentences) + "\n"
        ).encode()


def history() -> Iterator[bytes]:
    """For git fast-import: commits that each edit a few of a project's files."""

    def line() -> str:
        return " ".join(words(rng.randint(1, 10))) + "\n"

    files = {
        f"part{number % 12}/file{number}": [line() for _ in range(rng.randint(20, 500))]
        for number in range(200)
    }
    for number in itertools.count():
        message = line()
        commit = (
            "commit refs/heads/main\n"
            f"committer A <a@example.org> {1600000000 + number * 600} +0000\n"
            f"data {len(message)}\n{message}"
        )
        for name in rng.sample(list(files), rng.randint(1, 4)):
            place = rng.randrange(len(files[name]))
            files[name][place : place + 2] = [line() for _ in range(rng.randint(1, 4))]
            text = "".join(files[name])
            commit += f"M 644 inline {name}\ndata {len(text)}\n{text}"
        yield commit.encode()


def requests() -> Iterator[bytes]:
    """Memcached traffic, mostly reads, in batches that each end with a no-op."""
    yield b"set visits 0 0 1\r\n0\r\n"
    while True:
        batch = []
        for key in words(100):
            choice = rng.random()
            if choice < 0.85:
                batch.append(f"get page:{key}")
            elif choice < 0.96:
                value = key * rng.randint(4, 40)
                batch.append(f"set page:{key} 0 0 {len(value)}\r\n{value}")
            else:
                batch.append("incr visits 1" if choice < 0.99 else f"delete page:{key}")
        yield "\r\n".join([*batch, "mn", ""]).encode()


def markdown() -> Iterator[bytes]:
    """A manual's sections, with emphasis, links, lists, quotations and code."""
    marks = ["{}"] * 16 + ["*{}*", "**{}**", "`{}`", "[{0}](/{0}.html)", '"{}"']

    def sentence() -> str:
        marked = (rng.choice(marks).format(word) for word in words(rng.randint(4, 14)))
        return " ".join(marked) + ".\n"

    while True:
        yield f"{'#' * rng.randint(1, 3)} {' '.join(words(3))}\n\n".encode()
        for prefix in rng.choices(["", "", "", "- ", "1. ", "> ", "    "], k=5):
            lines = [prefix + sentence() for _ in range(rng.randint(1, 5))]
            yield ("".join(lines) + "\n").encode()


def services() -> Iterator[bytes]:
    """YAML documents that each describe how a service is deployed."""
    while True:
        name, owner, volume = words(3)
        text = f"---\nname: {name}\nlabels: &labels {{app: {name}, owner: {owner}}}\n"
        text += f"notes: >\n  {' '.join(words(9))}\ncontainers:\n"
        for image in words(rng.randint(1, 4)):
            text += (
                f'  - image: "{image}:{rng.randrange(20)}"\n    labels: *labels\n'
                f"    ports: {rng.sample(range(9000), 2)}\n"
                f"    mounts:\n      - /srv/{volume}\n    environment:\n"
            )
            text += "".join(f"      {key}: {rng.randrange(99)}\n" for key in words(4))
        yield text.encode()


def functions() -> Iterator[bytes]:
    """C source: static functions with loops, macros, fields and calls."""

    def value(depth: int) -> str:
        if depth == 0:
            return rng.choice(["count", "sum", "i", "node->key", "node->data[2]", "7"])
        form = rng.choice(
            ["{} + {}", "{} * {}", "({} & {})", "({} < {})", "MAX({}, {})"]
        )
        return form.format(value(depth - 1), value(rng.randrange(depth)))

    yield b"#define MAX(a, b) ((a) > (b) ? (a) : (b))\n"
    yield b"typedef struct Node { struct Node *next; int key; long data[4]; } Node;\n"
    statements = [
        "sum += {0};",
        "if ({0}) sum = {1}; else node->key = {1};",
        "for (i = 0; i < count; ++i) node->data[i & 3] ^= {0};",
        "while (node->next && {0}) node = node->next;",
        "switch (count) {{ case 1: return {0}; case 2: --sum; break; }}",
        "sum -= step{2}(node->next, {1});",
    ]
    for number in itertools.count():
        body = "\n  ".join(
            form.format(value(2), value(1), rng.randint(0, number))
            for form in rng.choices(statements, k=rng.randint(2, 9))
        )
        yield (
            f"static long step{number}(Node *node, int count) {{\n"
            f"  long sum = 0, i = 0;\n  {body}\n  return sum;\n}}\n"
        ).encode()


def main() -> None:
    makers = [archive, events, functions, history, log, markdown, orders, prose]
    makers += [proteins, requests, services, video]
    kinds = {maker.__name__: maker for maker in makers}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=kinds)
    parser.add_argument("size", type=int)
    options = parser.parse_args()
    data = bytearray()
    for piece in kinds[options.kind]():
        data += piece
        if len(data) >= options.size:
            break
    if options.kind == "orders":
        data = bytearray(b"<orders>\n" + data + b"</orders>\n")
    sys.stdout.buffer.write(data)


if __name__ == "__main__":
    main()
