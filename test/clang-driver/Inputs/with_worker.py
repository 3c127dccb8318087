"""usage: with_worker.py MACHINE[,MACHINE...] COMMAND...

Runs COMMAND with distcc workers on free ports of the loopback interface, and
with no fallback to a local compile unless DISTCC_FALLBACK says so.

A worker is a copy of the folder MACHINE. It runs the compilers in bin/, and
works in tmp/. Its log goes to standard error. The log may lack the last job's
summary, which distccd writes only after it has answered the client.
"""

import contextlib
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

LOOPBACK = "127.0.0.1"


def prepare(template: str, machine: Path) -> None:
    shutil.copytree(template, machine, symlinks=True)
    (machine / "tmp").mkdir(exist_ok=True)
    allowed = [f"{machine}/bin/backstop-clang{suffix}\n" for suffix in ("", "++")]
    (machine / "commands").write_text("".join(allowed))
    # distccd gives up root, and may then be unable to read the checkout.
    if os.geteuid() == 0:
        subprocess.run(["chown", "-hR", "nobody", machine.parent], check=True)


def free_port() -> int:
    with socket.create_server((LOOPBACK, 0)) as probe:
        return probe.getsockname()[1]


def start(machine: Path, port: int) -> subprocess.Popen[bytes] | None:
    """Returns a server that listens on the port, or None if it cannot."""
    log, pid_file = machine / "tmp/log", machine / "tmp/pid"
    options = "--daemon --no-detach --jobs=1 --user=nobody --log-level=info".split()
    options += [f"--listen={LOOPBACK}", f"--allow={LOOPBACK}", f"--port={port}"]
    server = subprocess.Popen(
        [shutil.which("distccd"), *options, "--log-file", log, "--pid-file", pid_file],
        cwd=machine / "tmp",
        env={
            "DISTCCD_PATH": str(machine / "bin"),
            "DISTCC_CMDLIST": str(machine / "commands"),
            "TMPDIR": str(machine / "tmp"),
        },
        # As it ends, it signals its whole process group.
        start_new_session=True,
    )
    while not pid_file.exists():
        if server.poll() is not None:
            return None
        time.sleep(0.005)
    return server


@contextlib.contextmanager
def worker(machine: Path) -> Iterator[str]:
    """Yields the worker's address."""
    server, log = None, machine / "tmp/log"
    try:
        # Another process may take a free port before distccd does.
        for _ in range(10):
            port = free_port()
            if server := start(machine, port):
                break
        else:
            sys.exit("error: distccd did not start")
        yield f"{LOOPBACK}:{port}/1"
    finally:
        if server:
            server.terminate()
            server.wait()
        if log.exists():
            print(log.read_text(), file=sys.stderr)


def main() -> int:
    templates, *command = sys.argv[1:]
    # lit's own temporary folder is closed to other users.
    parent = "/tmp" if os.geteuid() == 0 else None
    with contextlib.ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(dir=parent))
        hosts = []
        for number, template in enumerate(templates.split(",")):
            machine = Path(folder, f"machine-{number}")
            prepare(template, machine)
            hosts.append(stack.enter_context(worker(machine)))
        environment = {"DISTCC_FALLBACK": "0", **os.environ}
        environment |= {"DISTCC_DIR": folder, "DISTCC_HOSTS": " ".join(hosts)}
        return subprocess.run(command, env=environment).returncode


if __name__ == "__main__":
    sys.exit(main())
