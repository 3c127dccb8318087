"""Takes a comparison's rounds, or finds them in the journal, and collects them."""

import dataclasses
import random
import time
from collections.abc import Callable, Container, Iterable, Iterator

from harness.common.output import progress

from .flagsets import FlagSet
from .journal import Journal, Round
from .results import Failures, Samples
from .running import RunError

# Measures flag sets in the order given. Each gets a reading for each metric, or fails.
Measure = Callable[[list[FlagSet]], Iterable[tuple[FlagSet, list[float] | RunError]]]


@dataclasses.dataclass(frozen=True)
class PlannedRound:
    program: str
    number: int
    metrics: tuple[str, ...]
    flag_sets: list[FlagSet]
    measure: Measure

    @property
    def name(self) -> str:
        return f"{self.program} {self.metrics[0]} round {self.number + 1}"


def in_turn(measure_one: Callable[[FlagSet], list[float]]) -> Measure:
    def measure(
        order: list[FlagSet],
    ) -> Iterator[tuple[FlagSet, list[float] | RunError]]:
        for flag_set in order:
            try:
                yield flag_set, measure_one(flag_set)
            except RunError as error:
                yield flag_set, error

    return measure


def _take_round(entry: PlannedRound, failed: Container[str]) -> Round:
    """Runs one round. A failed run is recorded for an allocator, and else raised."""
    order = [flag_set for flag_set in entry.flag_sets if flag_set.name not in failed]
    random.Random(entry.name).shuffle(order)
    outcomes: Round = {}
    for flag_set, outcome in entry.measure(order):
        if not isinstance(outcome, RunError):
            outcomes[flag_set.name] = outcome
        elif flag_set.is_allocator:
            progress(f"warning: {outcome}")
            outcomes[flag_set.name] = outcome.how
        else:
            raise outcome
    return outcomes


def take_rounds(rounds: list[PlannedRound], journal: Journal) -> Failures:
    pending = sum(entry.name not in journal.rounds for entry in rounds)
    if pending < len(rounds):
        progress(f"resuming: {len(rounds) - pending} of {len(rounds)} rounds are done")
    failures: Failures = {}
    start, done = time.monotonic(), 0
    for entry in rounds:
        if entry.name not in journal.rounds:
            journal.add(entry.name, _take_round(entry, failures.get(entry.program, {})))
            done += 1
            left = (time.monotonic() - start) / done * (pending - done)
            progress(f"[{done}/{pending}] {entry.name}, about {left:.0f} s left")
        for name, outcome in journal.rounds[entry.name].items():
            if isinstance(outcome, str):
                failures.setdefault(entry.program, {})[name] = outcome
    return failures


def collect(
    rounds: list[PlannedRound], journal: Journal, failures: Failures, samples: Samples
) -> None:
    for entry in rounds:
        for flag_set in entry.flag_sets:
            readings = journal.rounds[entry.name].get(flag_set.name)
            if not isinstance(readings, list):
                continue
            for metric, value in zip(entry.metrics, readings, strict=True):
                by_set = samples.setdefault(metric, {}).setdefault(entry.program, {})
                by_set.setdefault(flag_set.name, []).append(value)
    # Drop the readings that a flag set gave for a program before it failed on it.
    for by_program in samples.values():
        for program, by_set in by_program.items():
            for name in failures.get(program, {}):
                by_set.pop(name, None)
