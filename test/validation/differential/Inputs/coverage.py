"""Prints each flag of the driver's reference that the hunt would never draw."""

import random
import re
import sys

from harness.validation.differential import configurations

# Whatever this machine can run.
configurations.unavailable = frozenset
rng = random.Random(0)
bias = configurations.Bias()
drawn = " ".join(configurations.draw(rng, True, bias).protection for _ in range(2000))

section = sys.stdin.read().partition("## Mechanisms")[2].partition("##")[0]
flags = re.findall(r"(?m)^\| `([^`]+)`", section)
for flag in flags:
    name, _, values = flag.partition("=")
    if "[no-]" in flag:
        wanted = [flag.replace("[no-]", "(no-)?")]
    elif values.isupper():
        wanted = [f"{name}="]
    else:
        # The first of several is the default.
        choices = values.split(r"\|")
        wanted = [f"{name}={value}" for value in choices[1:] or choices]
    for pattern in wanted:
        if not re.search(pattern, drawn):
            print("never drawn:", pattern)
print(len(flags), "flags")
