"""Checks the figures of compare.test that do not depend on timing."""

import json
import sys
from pathlib import Path
from xml.etree import ElementTree

folder = Path(sys.argv[1])
results = json.loads((folder / "results.json").read_text())
assert results["format_version"] == 1
samples = {metric: rows["toy"] for metric, rows in results["samples"].items()}
assert all(len(readings) == 2 for readings in samples["time"].values())

# The toy is far smaller than the Python process that measures it.
assert max(samples["memory"]["plain"]) < 6 << 20
assert min(samples["memory"]["hungry"]) > 30 << 20
assert results["summary"]["memory"]["hungry"]["geomean"]["value"] > 5

own, whole = samples["code"], samples["code_with_runtime"]
assert own["control"] == own["plain"] < own["shadowstack-no-elide"]
assert whole["shadowstack-no-elide"][0] > own["shadowstack-no-elide"][0] + 1000

labels = set(ElementTree.parse(folder / "results.svg").getroot().itertext())
assert {"toy", "Geometric mean", "hungry", "control"} <= labels
