"""A comparison's raw readings, their summary, and the JSON file that holds both."""

import dataclasses
import json
import math
import re
from pathlib import Path

from harness.common.errors import HarnessError, suggestion

from .estimates import Estimate, estimate_ratios
from .flagsets import COMMON_FLAGS, FlagSet

FORMAT_VERSION = 1

METRICS = {
    "time": "Run time",
    "elapsed": "Elapsed time with threads",
    "memory": "Peak resident memory",
    "true_memory": "True memory",
    "code": "Code size",
    "code_with_runtime": "Code size with runtime",
    "compile": "Compile time",
}

# samples[metric][program][flag set] has a reading for each round, in seconds or bytes.
Samples = dict[str, dict[str, dict[str, list[float]]]]
# failures[program][flag set] says how a run failed. Such a pair has no readings.
Failures = dict[str, dict[str, str]]


@dataclasses.dataclass(frozen=True)
class Column:
    """A flag set as it is published: with file names in place of local paths."""

    name: str
    baseline: str
    definition: str

    @staticmethod
    def of(flag_set: FlagSet) -> "Column":
        words = [*COMMON_FLAGS, *flag_set.flags, *flag_set.settings]
        words += [f"LD_PRELOAD={path}" for path in flag_set.preloads]
        words = [re.sub(r"/[^,=]*/", "", word) for word in words]
        return Column(flag_set.name, flag_set.baseline, " ".join(words))


@dataclasses.dataclass(frozen=True)
class Summary:
    programs: dict[str, Estimate]
    geomean: Estimate


@dataclasses.dataclass(frozen=True)
class Results:
    environment: dict[str, str]
    columns: list[Column]
    versions: dict[str, str]
    layouts: int
    samples: Samples
    failures: Failures = dataclasses.field(default_factory=dict)

    def of_programs(self, names: list[str]) -> "Results":
        """Returns the results that a comparison of only these programs would have."""
        known = self.samples["time"]
        for name in names:
            if name not in known:
                raise HarnessError(
                    f"the results have no program '{name}'; {suggestion(name, known)}"
                )
        samples = {
            metric: kept
            for metric, programs in self.samples.items()
            if (kept := {p: by_set for p, by_set in programs.items() if p in names})
        }
        return dataclasses.replace(
            self,
            versions={p: text for p, text in self.versions.items() if p in names},
            samples=samples,
            failures={p: how for p, how in self.failures.items() if p in names},
        )

    def summarise(self) -> dict[str, dict[str, Summary]]:
        """Returns each flag set's ratios to its baseline, keyed by metric and set."""
        summaries: dict[str, dict[str, Summary]] = {}
        for metric in METRICS:
            for column in self.columns:
                if ratios := self._ratios(metric, column):
                    summary = Summary(*estimate_ratios(ratios, self.layouts))
                    summaries.setdefault(metric, {})[column.name] = summary
        return summaries

    def compared(self, by_set: dict[str, Summary]) -> dict[str, Summary | None]:
        """One metric's summaries, and None for a flag set that only has failures."""
        failed = {name for by_name in self.failures.values() for name in by_name}
        names = [column.name for column in self.columns]
        return {n: by_set.get(n) for n in names if n in by_set or n in failed}

    def _ratios(self, metric: str, column: Column) -> dict[str, list[float]]:
        ratios = {}
        for program, readings in self.samples.get(metric, {}).items():
            if column.name in readings and column.name != column.baseline:
                pairs = zip(
                    readings[column.name], readings[column.baseline], strict=True
                )
                ratios[program] = [own / base for own, base in pairs]
        return ratios

    def to_json(self, summaries: dict[str, dict[str, Summary]]) -> str:
        document = {"format_version": FORMAT_VERSION, **dataclasses.asdict(self)}
        text = json.dumps(
            {**document, "summary": summaries}, indent=1, default=dataclasses.asdict
        )
        # Puts each list of numbers on one line.
        return re.sub(r"\[[-+\d.e,\s]+\]", lambda m: "".join(m[0].split()), text) + "\n"


def _check_samples(results: Results) -> None:
    if not isinstance(results.layouts, int) or results.layouts < 1:
        raise ValueError("'layouts' is not a positive whole number")
    for metric, programs in results.samples.items():
        for program, readings in programs.items():
            if len({len(values) for values in readings.values()}) != 1 or not all(
                values and all(0 < value < math.inf for value in values)
                for values in readings.values()
            ):
                raise ValueError(f"the {metric} readings of {program} are damaged")
            for column in results.columns:
                if column.name in readings and column.baseline not in readings:
                    raise ValueError(f"{program} has no {metric} for {column.baseline}")
    if not results.summarise().get("time"):
        raise ValueError("it compares no run times")


def load_results(path: Path) -> Results:
    try:
        document = json.loads(path.read_bytes())
        if document["format_version"] != FORMAT_VERSION:
            raise HarnessError(
                f"{path} has format version {document['format_version']}, and this "
                f"command reads version {FORMAT_VERSION}"
            )
        results = Results(
            dict(document["environment"]),
            [Column(**column) for column in document["columns"]],
            dict(document["versions"]),
            document["layouts"],
            document["samples"],
            {name: dict(how) for name, how in document.get("failures", {}).items()},
        )
        _check_samples(results)
    except KeyError as error:
        raise HarnessError(f"{path} is not a results file: it lacks {error}") from error
    except (ValueError, TypeError, AttributeError) as error:
        raise HarnessError(f"{path} is not a results file: {error}") from error
    return results
