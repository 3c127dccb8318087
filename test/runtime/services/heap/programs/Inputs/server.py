"""Runs a server on a Unix socket in the current folder, for the length of a test."""

import contextlib
import os
import signal
import socket
import subprocess
import sys
import time

# Relative, since a socket's path has to be short.
SOCKET = "server.sock"
PATIENCE = 120


def connect():
    client = socket.socket(socket.AF_UNIX)
    client.settimeout(PATIENCE)
    try:
        client.connect(SOCKET)
    except OSError:
        client.close()
        raise
    return client


def is_listening():
    try:
        connect().close()
    except (FileNotFoundError, ConnectionRefusedError):
        return False
    return True


def wait_until(condition, server):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        if server.poll() is not None or time.monotonic() > deadline:
            sys.exit(f"error: the server is stuck or gone (status {server.poll()})")
        time.sleep(0.01)


@contextlib.contextmanager
def serving(command, environment, stop_signal):
    """The server has to end cleanly when it is sent `stop_signal`."""
    server = subprocess.Popen(command, env=environment, start_new_session=True)
    try:
        wait_until(is_listening, server)
        yield server
        server.send_signal(stop_signal)
        if server.wait(PATIENCE):
            sys.exit(f"error: the server ended with status {server.returncode}")
    except BaseException:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGKILL)
        raise
