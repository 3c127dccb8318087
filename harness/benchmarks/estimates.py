"""Ratios with bootstrap intervals, for each program and for their geometric mean."""

import dataclasses
import math
import random
import statistics
from collections.abc import Mapping, Sequence

_RESAMPLES = 2000


@dataclasses.dataclass(frozen=True)
class Estimate:
    value: float
    interval: tuple[float, float] | None  # At 95% confidence; None for one layout.

    def includes(self, value: float) -> bool:
        return self.interval is None or self.interval[0] <= value <= self.interval[1]


def _centre(values: Sequence[float]) -> float:
    """Returns the interquartile mean, which is robust and steadier than a median."""
    cut = (len(values) + 1) // 4
    return statistics.fmean(sorted(values)[cut : len(values) - cut])


def _resample(logs: Sequence[float], layouts: int, rng: random.Random) -> list[float]:
    """Returns the centre of each bootstrap resample.

    Rounds that share a layout are correlated, so they are drawn as one group.
    Drawing one group fewer than there are undoes the bootstrap's tendency to
    give too narrow an interval for few groups.
    """
    count = min(layouts, len(logs))
    groups = [logs[first::count] for first in range(count)]
    return [
        _centre([x for group in rng.choices(groups, k=count - 1) for x in group])
        for _ in range(_RESAMPLES if count > 1 else 0)
    ]


def _estimate(centre: float, resampled: Sequence[float]) -> Estimate:
    if not resampled:
        return Estimate(math.exp(centre), None)
    low, *_, high = statistics.quantiles(resampled, n=40)
    return Estimate(math.exp(centre), (math.exp(low), math.exp(high)))


def estimate_ratios(
    ratios: Mapping[str, Sequence[float]], layouts: int
) -> tuple[dict[str, Estimate], Estimate]:
    """Takes each program's paired ratios; round N ran layout N mod `layouts`.

    The suite is taken as fixed: the interval of the mean covers the noise of
    measuring, not the choice of programs.
    """
    rng = random.Random(0)
    logs = {name: [math.log(x) for x in values] for name, values in ratios.items()}
    centres = {name: _centre(values) for name, values in logs.items()}
    draws = {name: _resample(values, layouts, rng) for name, values in logs.items()}
    means = [statistics.fmean(draw) for draw in zip(*draws.values(), strict=False)]
    return (
        {name: _estimate(centres[name], draws[name]) for name in ratios},
        _estimate(statistics.fmean(centres.values()), means),
    )
