"""Reads and checks the table of programs. docs/internals/benchmarking.md lists the keys."""

import dataclasses
import re
import shlex
import typing
from collections.abc import Sequence
from pathlib import Path

from harness.common.errors import HarnessError, suggestion
from harness.common.files import read_toml

_KINDS: dict[object, str] = {
    str: "a string",
    int: "a whole number",
    list: "a list of strings",
    bool: "true or false",
}
_RECIPE = ("build", "executable")


@dataclasses.dataclass(frozen=True)
class Program:
    name: str
    home: Path  # The table's folder.
    run: str
    source: str = ""
    folder: str = ""  # Local source, in place of the Debian package.
    build: str = ""
    executable: str = ""
    installed: str = ""  # A system program, in place of the four above.
    cpus: int = 1
    unpack: list[str] = dataclasses.field(default_factory=list)
    build_files: list[str] = dataclasses.field(default_factory=list)
    needs: list[str] = dataclasses.field(default_factory=list)
    compile_sample: list[str] = dataclasses.field(default_factory=list)
    setup: str = ""
    stdin: str = ""
    client: str = ""
    output: str = ""
    ignore: str = ""
    quick: bool = False

    @property
    def must_run_alone(self) -> bool:
        """Whether its time depends on when threads, or a client, get to run."""
        return self.cpus > 1 or bool(self.client)


def _check_entry(where: str, entry: object) -> None:
    if not isinstance(entry, dict):
        raise HarnessError(
            f"{where} must be a table; put each program's keys under [ITS-NAME]"
        )
    fields = {field.name: field for field in dataclasses.fields(Program)[2:]}
    for key, value in entry.items():
        if key not in fields:
            raise HarnessError(
                f"{where} has an unknown key '{key}'; {suggestion(key, fields)}"
            )
        kind = typing.get_origin(fields[key].type) or fields[key].type
        items = value if isinstance(value, list) else []
        if type(value) is not kind or not all(isinstance(i, str) for i in items):
            raise HarnessError(f"{where}: '{key}' must be {_KINDS[kind]}")
    is_installed = bool(entry.get("installed"))
    for key in ("run",) if is_installed else (*_RECIPE, "run"):
        if key not in entry:
            raise HarnessError(f"{where} lacks the key '{key}'")
    if not (is_installed or entry.get("source") or entry.get("folder")):
        raise HarnessError(f"{where} needs 'source', 'folder' or 'installed'")
    for key in ("source", "unpack"):
        if "folder" in entry and key in entry:
            raise HarnessError(f"{where} has a folder, so it cannot have '{key}'")
    for key in (
        "source",
        "folder",
        *_RECIPE,
        "unpack",
        "build_files",
        "compile_sample",
    ):
        if is_installed and key in entry:
            raise HarnessError(f"{where} is installed, so it cannot have '{key}'")
    if entry.get("cpus", 1) < 1:
        raise HarnessError(f"{where}: 'cpus' must be at least 1")
    try:
        shlex.split(entry["run"])
    except ValueError as error:
        raise HarnessError(f"{where}: 'run' is malformed: {error}") from error
    try:
        re.compile(entry.get("ignore", ""))
    except re.error as error:
        raise HarnessError(f"{where}: 'ignore' is malformed: {error}") from error


def load_suite(path: Path) -> list[Program]:
    entries = read_toml(path)
    for name, entry in entries.items():
        if not re.fullmatch(r"\w[\w.+-]*", name):
            raise HarnessError(f"{path}: '{name}' cannot name a program")
        _check_entry(f"{path}: [{name}]", entry)
    home = path.resolve().parent
    return [Program(name, home, **entry) for name, entry in entries.items()]


def select(suite: Sequence[Program], names: Sequence[str]) -> list[Program]:
    known = {program.name: program for program in suite}
    for name in names:
        if name not in known:
            raise HarnessError(f"unknown program '{name}'; {suggestion(name, known)}")
    return [known[name] for name in dict.fromkeys(names)]
