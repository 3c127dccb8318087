"""Keeps Python's heap busy from threads, forked children and C extensions."""

import bz2
import ctypes
import decimal
import hashlib
import json
import lzma
import multiprocessing
import pickle
import random
import sqlite3
import subprocess
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree


def digest(value):
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]


def records(seed):
    generator = random.Random(seed)
    return [[n, generator.randbytes(n % 90).hex()] for n in range(1500)]


def round_trip(seed):
    data = json.dumps(records(seed)).encode()
    data = zlib.decompress(zlib.compress(data))
    data = bz2.decompress(bz2.compress(data))
    data = lzma.decompress(lzma.compress(data, preset=0))
    return digest(pickle.loads(pickle.dumps(json.loads(data))))


def query():
    database = sqlite3.connect(":memory:")
    database.execute("create table t (n, text)")
    database.executemany("insert into t values (?, ?)", records(0))
    return database.execute("select n from t order by text, n").fetchall()


def parse():
    text = "".join(f'<r n="{n}">{text}</r>' for n, text in records(1))
    return ElementTree.tostring(ElementTree.fromstring(f"<all>{text}</all>"))


def free_foreign_string():
    libc = ctypes.CDLL(None)
    libc.strdup.restype = ctypes.c_void_p
    copy = ctypes.c_void_p(libc.strdup(b"copied"))
    text = ctypes.string_at(copy).decode()
    libc.free(copy)
    return text


with ThreadPoolExecutor(4) as threads:
    by_threads = list(threads.map(round_trip, range(4)))
    print("threads", *by_threads)
    with multiprocessing.get_context("fork").Pool(2) as children:
        print("fork", children.map(round_trip, range(4)) == by_threads)
child = [sys.executable, "-I", "-S", "-c", "print(len(input()))"]
print("subprocess", int(subprocess.check_output(child, input=b"x" * 3_000_000)))
print("sqlite", digest(query()))
print("expat", digest(parse()))
print("decimal", digest(decimal.Context(prec=3000).sqrt(2)))
print("ctypes", free_foreign_string())
