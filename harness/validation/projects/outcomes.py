"""Reads which tests passed from a suite's output, and compares two runs."""

import dataclasses
import re
from pathlib import Path
from xml.etree import ElementTree

from .table import Project


@dataclasses.dataclass(frozen=True)
class Outcomes:
    passed: frozenset[str]
    failed: frozenset[str]

    def regressions_from(self, plain: "Outcomes") -> list[str]:
        """Lists the tests that now fail or are missing, as they are after a crash."""
        newly_failed = self.failed - plain.failed
        return sorted((plain.passed - self.passed) | newly_failed)


def _read_junit(path: Path) -> tuple[set[str], set[str]]:
    passed: set[str] = set()
    failed: set[str] = set()
    try:
        cases = ElementTree.parse(path).iter("testcase")
    except (FileNotFoundError, ElementTree.ParseError):
        return passed, failed  # The suite died before it had written the file.
    for case in cases:
        tags = {child.tag for child in case}
        if tags & {"error", "failure"}:
            failed.add(case.get("name", ""))
        elif "skipped" not in tags:
            passed.add(case.get("name", ""))
    return passed, failed


def read_outcomes(project: Project, tree: Path, log: Path) -> Outcomes:
    passed, failed = (
        _read_junit(tree / project.junit) if project.junit else (set(), set())
    )
    text = log.read_text(errors="replace")
    for pattern, names in ((project.passed, passed), (project.failed, failed)):
        if pattern:
            names.update(re.findall(pattern, text, re.MULTILINE))
    return Outcomes(frozenset(passed - failed), frozenset(failed))
