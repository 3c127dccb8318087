"""Finds the system's own copy of a program, and its version."""

import os
import shutil
from pathlib import Path

from harness.common.errors import HarnessError
from harness.common.processes import capture

from .suite import Program


def find_installed(program: Program) -> Path:
    """Searches the system's folders only: PATH may lead to a wrapper script."""
    if found := shutil.which(program.installed, path=os.defpath):
        return Path(found).absolute()
    needs = " ".join(program.needs)
    raise HarnessError(
        f"{program.name}: {program.installed} is not installed"
        + (f"; it needs these Debian packages: {needs}" if needs else "")
    )


def installed_version(path: Path) -> str:
    try:
        package = capture(["dpkg-query", "-S", path.resolve()]).partition(":")[0]
        return capture(["dpkg-query", "-W", "-f=${Version}", package])
    except (HarnessError, FileNotFoundError):
        return "unknown"
