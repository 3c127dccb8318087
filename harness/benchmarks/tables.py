"""Writes a comparison as Markdown, aligned so that it also reads in a terminal."""

import statistics

from harness.common.output import markdown_table

from .estimates import Estimate
from .flagsets import CONTROL
from .results import METRICS, Results, Summary

_BASELINE_UNITS = {
    "time": (1, "{:.3f} s"),
    "elapsed": (1, "{:.3f} s"),
    "memory": (2**20, "{:.1f} MiB"),
    "true_memory": (2**20, "{:.1f} MiB"),
    "code": (2**10, "{:.0f} KiB"),
    "code_with_runtime": (2**10, "{:.0f} KiB"),
    "compile": (1, "{:.2f} s"),
}


def _cell(estimate: Estimate | None) -> str:
    if estimate is None:
        return "n/a"
    if estimate.interval is None:
        return f"{estimate.value:.3f}"
    low, high = estimate.interval
    return f"{estimate.value:.3f} ({low:.3f}-{high:.3f})"


def _mean_cell(results: Results, metric: str, summary: Summary | None) -> str:
    if summary is None:
        return _cell(None)
    covered, total = len(summary.programs), len(results.samples[metric])
    part = f", {covered} of {total} programs" if covered < total else ""
    return _cell(summary.geomean) + part


def metric_table(results: Results, metric: str, by_set: dict[str, Summary]) -> str:
    unit, form = _BASELINE_UNITS[metric]
    plain = results.columns[0].name
    programs = results.samples[metric]
    columns = results.compared(by_set)
    rows = [["Program", plain, *columns]]
    for program, readings in programs.items():
        typical = form.format(statistics.median(readings[plain]) / unit)
        failed = results.failures.get(program, {})
        estimates = {name: s.programs.get(program) for name, s in by_set.items()}
        cells = ["failed" if n in failed else _cell(estimates.get(n)) for n in columns]
        rows.append([program, typical, *cells])
    means = [_mean_cell(results, metric, summary) for summary in columns.values()]
    rows.append(["Geometric mean", "", *means])
    # Means over different programs cannot be compared with each other.
    common = [p for p in programs if all(p in s.programs for s in by_set.values())]
    if 0 < len(common) < len(programs):
        means = [_mean_of(common, summary) for summary in columns.values()]
        rows.append([f"Mean of the {len(common)} in common", "", *means])
    return markdown_table(rows)


def _mean_of(programs: list[str], summary: Summary | None) -> str:
    if summary is None:
        return _cell(None)
    values = [summary.programs[program].value for program in programs]
    return _cell(Estimate(statistics.geometric_mean(values), None))


def overview_table(results: Results, summaries: dict[str, dict[str, Summary]]) -> str:
    rows = [["Flag set", *(METRICS[metric] for metric in summaries), "Slowest program"]]
    for name, time in results.compared(summaries["time"]).items():
        if time is None:
            rows.append([name, *["failed"] * (len(summaries) + 1)])
            continue
        means = [_mean_cell(results, m, s.get(name)) for m, s in summaries.items()]
        worst, estimate = max(time.programs.items(), key=lambda item: item[1].value)
        rows.append([name, *means, f"{worst} {estimate.value:.3f}"])
    return markdown_table(rows)


def failure_notes(results: Results) -> list[str]:
    return [
        f"**Failed:** {program} ({name}) {how}."
        for program, by_set in results.failures.items()
        for name, how in by_set.items()
    ]


def verdict(time: dict[str, Summary]) -> str:
    """Says whether the run times can be trusted."""
    if CONTROL not in time:
        return "There is no control, so drift between the runs is not accounted for."
    control = time[CONTROL].geomean
    if control.interval is None:
        return (
            "**Not a result:** it takes several rounds and layouts to get an interval."
        )
    if not control.includes(1):
        return f"**Not a result:** the control is {_cell(control)}, which excludes 1."
    return f"The control, a second plain build, is {_cell(control)}, which includes 1."


def render_markdown(results: Results, summaries: dict[str, dict[str, Summary]]) -> str:
    parts = [
        "# Benchmark results",
        "Figures are ratios to each flag set's baseline, with 95% intervals.",
        overview_table(results, summaries),
        *failure_notes(results),
        verdict(summaries["time"]),
    ]
    for metric, by_set in summaries.items():
        parts += [f"## {METRICS[metric]}", metric_table(results, metric, by_set)]
    definitions = [[c.name, c.baseline, f"`{c.definition}`"] for c in results.columns]
    facts = [*results.environment.items(), *results.versions.items()]
    parts += [
        "## Set-up",
        markdown_table([["Flag set", "Baseline", "Definition"], *definitions]),
        markdown_table([["Item", "Value"], *facts]),
    ]
    return "\n\n".join(parts) + "\n"
