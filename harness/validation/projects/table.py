"""Reads the table of projects. docs/internals/projects.md lists the keys."""

import dataclasses
import re
from pathlib import Path

from harness.common.errors import HarnessError
from harness.common.files import read_toml


@dataclasses.dataclass(frozen=True)
class Project:
    name: str
    home: Path  # The table's folder.
    source: str
    build: str
    binaries: str
    test: str
    passed: str = ""
    failed: str = ""
    junit: str = ""
    ignore: str = ""
    known: str = ""
    like: str = ""


def _project(name: str, home: Path, entry: object) -> Project:
    if not re.fullmatch(r"\w[\w.+-]*", name) or not isinstance(entry, dict):
        raise ValueError("is not a table with a plain name")
    fields = {field.name: field for field in dataclasses.fields(Project)[2:]}
    for key, value in entry.items():
        if key not in fields:
            raise ValueError(f"has an unknown key '{key}'")
        if not isinstance(value, str):
            raise ValueError(f"needs a string for '{key}'")
    needed = [k for k, field in fields.items() if field.default is dataclasses.MISSING]
    for key in needed if "junit" in entry else [*needed, "passed", "failed"]:
        if key not in entry:
            raise ValueError(f"lacks the key '{key}'")
    for key in ("passed", "failed"):
        if key in entry and re.compile(entry[key]).groups != 1:
            raise ValueError(f"needs one group, for the test's name, in '{key}'")
    return Project(name, home, **entry)


def load_projects(path: Path) -> dict[str, Project]:
    entries = read_toml(path)
    projects: dict[str, Project] = {}
    for name, entry in entries.items():
        try:
            if isinstance(entry, dict) and "like" in entry:
                if str(entry["like"]) not in projects:
                    raise ValueError("is like no project that comes before it")
                entry = entries[entry["like"]] | entry
            projects[name] = _project(name, path.resolve().parent, entry)
        except (ValueError, re.error) as error:
            raise HarnessError(f"{path}: [{name}] {error}") from error
    return projects
