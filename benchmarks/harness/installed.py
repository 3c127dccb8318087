"""Finds the system's own copy of a program, and its version."""

import os
import shutil
from pathlib import Path

from .suite import Program
from .support import BenchmarkError, capture


def find_installed(program: Program) -> Path:
    """Ignores PATH, which may lead to a version manager's wrapper script."""
    if found := shutil.which(program.installed, path=os.defpath):
        return Path(found).absolute()
    needs = " ".join(program.needs)
    raise BenchmarkError(
        f"{program.name}: {program.installed} is not installed"
        + (f"; it needs these Debian packages: {needs}" if needs else "")
    )


def installed_version(path: Path) -> str:
    try:
        package = capture(["dpkg-query", "-S", path.resolve()]).partition(":")[0]
        return capture(["dpkg-query", "-W", "-f=${Version}", package])
    except (BenchmarkError, FileNotFoundError):
        return "unknown"
