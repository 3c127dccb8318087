"""Reads the CSV reports of SPEC CPU2006 and CPU2017: each base run's time.

Reports that have been through a spreadsheet are accepted. A failed run, or a
number that can be read in two ways, is an error.
"""

import codecs
import csv
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from harness.common.errors import HarnessError
from harness.common.output import progress

from .results import Column, Results, Samples

_BENCHMARK = re.compile(r"\d{3}\.[a-z]\w*", re.I)
_TIME, _STATUS = "base run time", "base status"


def _decode(data: bytes) -> str:
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return data.decode("utf-16" if wide else "utf-8-sig", errors="replace")


def _heading(cell: str) -> str:
    return " ".join(cell.lower().replace("_", " ").split())


def _first_table(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    """The rows of the full results table. The table after it repeats some of them."""
    lines = _decode(path.read_bytes()).splitlines(keepends=True)
    for delimiter in ",;\t":
        header: list[str] = []
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        for row in reader:
            headings = [_heading(cell) for cell in row]
            if {"benchmark", _TIME, _STATUS} <= set(headings):
                if header:
                    return
                header = headings
            elif header:
                cells = dict(zip(header, map(str.strip, row), strict=False))
                if _BENCHMARK.fullmatch(cells.get("benchmark", "")):
                    yield reader.line_num, cells
        if header:
            return
    raise HarnessError(
        f"{path} is not a SPEC CSV report: no table has the columns Benchmark, "
        "Base Run Time and Base Status"
    )


def _seconds(text: str, where: str) -> float:
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
        raise HarnessError(f"{where}: '{text}' is ambiguous; use a decimal point")
    number = text if "." in text else text.replace(",", ".")
    if not re.fullmatch(r"\d+(\.\d*)?([eE][-+]?\d{1,2})?", number) or not float(number):
        raise HarnessError(f"{where}: '{text}' is not a run time in seconds")
    return float(number)


def read_report(path: Path) -> dict[str, list[float]]:
    times: dict[str, list[float]] = {}
    try:
        for line, cells in _first_table(path):
            name, status = cells["benchmark"], cells.get(_STATUS, "").upper()
            where = f"{path}:{line}: {name}"
            if status == "S":
                seconds = _seconds(cells.get(_TIME, ""), where)
                times.setdefault(name, []).append(seconds)
            elif status != "NR":
                raise HarnessError(f"{where} did not succeed: its status is '{status}'")
    except csv.Error as error:
        raise HarnessError(f"{path}: {error}") from error
    if not times:
        raise HarnessError(f"{path} holds no successful base run")
    return times


def load_spec_results(arguments: Sequence[str]) -> Results:
    """Takes NAME=FILE arguments. The first name is the baseline; a name may repeat."""
    times: dict[str, dict[str, list[float]]] = {}
    files: dict[str, list[str]] = {}
    for argument in arguments:
        name, _, file = argument.partition("=")
        if not name or not file:
            raise HarnessError(f"'{argument}' should be NAME=FILE.csv")
        files.setdefault(name, []).append(Path(file).name)
        for benchmark, values in read_report(Path(file)).items():
            times.setdefault(benchmark, {}).setdefault(name, []).extend(values)
    if len(files) < 2:
        raise HarnessError("--spec needs a baseline and a report to compare with it")

    samples: Samples = {"time": {}}
    for benchmark, readings in sorted(times.items()):
        if missing := [name for name in files if name not in readings]:
            progress(
                f"warning: leaving out {benchmark}, which {missing[0]} did not run"
            )
            continue
        counts = {len(values) for values in readings.values()}
        if len(counts) > 1:
            progress(f"warning: using only the first {min(counts)} runs of {benchmark}")
        samples["time"][benchmark] = {n: readings[n][: min(counts)] for n in files}
    if not samples["time"]:
        raise HarnessError("the reports have no benchmark in common")
    baseline = next(iter(files))
    columns = [Column(name, baseline, " ".join(paths)) for name, paths in files.items()]
    # Each iteration stands alone, as if it had a layout of its own.
    iterations = max(len(readings[baseline]) for readings in samples["time"].values())
    return Results({"Source": "SPEC CSV reports"}, columns, {}, iterations, samples)
