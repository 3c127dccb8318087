"""Flags to add to -fsanitize=shadowstack. A variant joins their names with "+"."""

import itertools
import random

NO_SHADOW = ["-fno-sanitize=shadowstack"]
SPLIT = [*NO_SHADOW, "-fsanitize=splitstack"]
TOGGLES = [*SPLIT, "-Xclang", "-mllvm", "-Xclang"]
SHUFFLED = ["-fsanitize=diversify", "-fsanitize-diversify-seed=1"]
OPTIONS = {
    "default": [],
    "traditional": ["-fsanitize-shadowstack-layout=traditional"],
    "zero": ["-fsanitize-shadowstack-zero"],
    "overwrite": ["-fsanitize-shadowstack-epilogue=overwrite"],
    "jump": ["-fsanitize-shadowstack-return=jump"],
    "call-site": ["-fsanitize-shadowstack-save=call-site"],
    "no-elide": ["-fno-sanitize-shadowstack-elide"],
    "xom": ["-fsanitize=xom"],
    "xom-0": ["-fsanitize=xom", "-fsanitize-xom-opt=0"],
    "splitstack": SPLIT,
    "splitstack-isolated": [*SPLIT, "-fsanitize-splitstack-isolate"],
    "splitstack-writes": [*SPLIT, "-fsanitize-splitstack-isolate=writes"],
    "splitstack-placed": [*TOGGLES, "-backstop-splitstack-toggles=placed"],
    "splitstack-conservative": [*TOGGLES, "-backstop-splitstack-toggles=conservative"],
    "diversify": SHUFFLED,
    "xor": [*SHUFFLED, "-fsanitize-diversify-returns=xor"],
    "decoy": [*SHUFFLED, "-fsanitize-diversify-returns=decoy", *NO_SHADOW],
    "hidden": ["-fsanitize=hide-code-pointers", "-fsanitize-diversify-seed=2"],
    "alone": NO_SHADOW,
}


def flags_of(variant: str) -> list[str]:
    return [flag for option in variant.split("+") for flag in OPTIONS[option]]


def combinations(*axes: tuple[str, ...]) -> list[str]:
    names = ("+".join(filter(None, each)) for each in itertools.product(*axes))
    return [name for name in names if name]


SHARED = [("", "overwrite"), ("", "jump"), ("", "call-site")]
PARALLEL = combinations(("", "zero"), *SHARED)
TRADITIONAL = combinations(("traditional",), *SHARED)
EXECUTE_ONLY = ["xom", "xom-0", "xom+traditional+jump"]
SPLIT_STACK = [
    "splitstack",
    "splitstack-isolated",
    "splitstack-isolated+xom",
    "splitstack+xom-0",
    "splitstack-writes",
    "splitstack-writes+xom",
    "splitstack-placed",
    "splitstack-conservative",
]
DIVERSIFIED = [
    "diversify",
    "xor+xom",
    "xor+alone",
    "decoy",
    "decoy+hidden",
    "diversify+splitstack",
    "hidden+splitstack-isolated",
]


def choose(wanted: str, seed: str) -> list[str]:
    """Understands "all", "sample", which gives one of each family, and a list."""
    if wanted == "all":
        return PARALLEL + TRADITIONAL + EXECUTE_ONLY + SPLIT_STACK + DIVERSIFIED
    if wanted != "sample":
        return wanted.split(",")
    chance = random.Random(seed)
    return [
        chance.choice(layout) + chance.choice(["", "", "+no-elide"])
        for layout in (PARALLEL, TRADITIONAL, EXECUTE_ONLY)
    ] + [chance.choice(SPLIT_STACK[:3] + SPLIT_STACK), chance.choice(DIVERSIFIED)]
