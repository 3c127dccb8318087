"""Draws run-time overhead as an SVG bar chart, with the intervals as whiskers."""

import math
from collections.abc import Callable
from html import escape

from .estimates import Estimate
from .flagsets import CONTROL
from .results import Summary

# Okabe and Ito's palette, which stays distinct for colour-blind readers.
_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442")
_WIDTH, _LEFT, _RIGHT = 760, 130, 60
_BAR, _GAP, _LINE = 11, 12, 18


def _percent(ratio: float) -> float:
    return (ratio - 1) * 100


def _ticks(values: list[float]) -> list[float]:
    """Round numbers that span the values and zero."""
    low, high = min(0, *values), max(1, *values)
    power = 10.0 ** math.floor(math.log10((high - low) / 8))
    step = next(m * power for m in (1, 2, 5, 10) if (high - low) / (m * power) <= 8.01)
    return [n * step for n in range(math.floor(low / step), math.ceil(high / step) + 1)]


def _text(x: float, y: float, text: str, style: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" {style}>{escape(text)}</text>'


def _box(x: float, y: float, width: float, height: float, colour: str) -> str:
    size = f'width="{width:.1f}" height="{height:.1f}"'
    return f'<rect x="{x:.1f}" y="{y:.1f}" {size} fill="{colour}"/>'


def _extent(estimate: Estimate) -> list[float]:
    return [_percent(x) for x in (estimate.value, *(estimate.interval or ()))]


def _bar(
    estimate: Estimate, y: float, colour: str, to_x: Callable[[float], float]
) -> list[str]:
    value = _percent(estimate.value)
    left, right = sorted((to_x(0), to_x(value)))
    low, high = to_x(min(_extent(estimate))), to_x(max(_extent(estimate)))
    return [
        _box(left, y, right - left, _BAR - 1, colour),
        _box(low, y + _BAR / 2 - 1, high - low, 1, "#222"),
        _text(max(high, right) + 4, y + _BAR - 2, f"{value:+.1f}%", 'font-size="9"'),
    ]


def render_chart(compared: dict[str, Summary | None]) -> str:
    time = {name: summary for name, summary in compared.items() if summary}
    groups: dict[str, dict[str, Estimate]] = {}
    groups["Geometric mean"] = {name: summary.geomean for name, summary in time.items()}
    for name, summary in time.items():
        for program, estimate in summary.programs.items():
            groups.setdefault(program, {})[name] = estimate
    named = [name for name in compared if name != CONTROL]
    colours = {name: _COLOURS[i % len(_COLOURS)] for i, name in enumerate(named)}
    colours[CONTROL] = "#aaa"
    ticks = _ticks([x for g in groups.values() for e in g.values() for x in _extent(e)])

    def to_x(percent: float) -> float:
        share = (percent - ticks[0]) / (ticks[-1] - ticks[0])
        return _LEFT + share * (_WIDTH - _LEFT - _RIGHT)

    title = "Run-time overhead against the plain build, with 95% intervals"
    shapes = [_text(_LEFT, 20, title, 'font-size="14" font-weight="bold"')]
    for index, name in enumerate(compared):
        x, y = _LEFT + index % 3 * 190, 34 + index // 3 * _LINE
        covered = len(time[name].programs) if name in time else 0
        total = len(groups) - 1
        label = f"{name} ({covered} of {total})" if covered < total else name
        shapes += [_box(x, y, 10, 10, colours[name]), _text(x + 15, y + 9, label)]
    top = 56 + math.ceil(len(compared) / 3) * _LINE
    bottom = top + sum(len(group) * _BAR + _GAP for group in groups.values())
    for tick in ticks:
        shapes.append(
            _box(to_x(tick), top, 1, bottom - top, "#ddd" if tick else "#666")
        )
        for y in (top - 5, bottom + 14):
            shapes.append(_text(to_x(tick), y, f"{tick:g}%", 'text-anchor="middle"'))
    y = top + _GAP // 2
    for label, group in groups.items():
        middle = y + len(group) * _BAR / 2 + 4
        shapes.append(_text(_LEFT - 10, middle, label, 'text-anchor="end"'))
        for name, estimate in group.items():
            shapes += _bar(estimate, y, colours[name], to_x)
            y += _BAR
        y += _GAP

    height = bottom + 24
    header = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" height="{height}" '
        f'font-family="sans-serif" font-size="12" role="img"><title>{title}</title>'
    )
    return "\n".join([header, _box(0, 0, _WIDTH, height, "#fff"), *shapes, "</svg>\n"])
