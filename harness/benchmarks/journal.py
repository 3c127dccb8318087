"""Keeps each finished round on disk, so that an interrupted comparison resumes."""

import contextlib
import json
from pathlib import Path

# A round maps each flag set's name to its readings, or to how its run failed.
Round = dict[str, list[float] | str]


class Journal:
    def __init__(self, path: Path) -> None:
        self._path = path
        self.rounds: dict[str, Round] = {}
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
        for line in path.read_text().splitlines():
            # A line that was cut short is measured again.
            with contextlib.suppress(json.JSONDecodeError):
                self.rounds.update(json.loads(line))

    def add(self, name: str, readings: Round) -> None:
        self.rounds[name] = readings
        with self._path.open("a") as file:
            file.write("\n" + json.dumps({name: readings}))

    def discard(self) -> None:
        self.rounds.clear()
        self._path.unlink(missing_ok=True)
