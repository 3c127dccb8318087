"""A differential test of the pass, on the programs that generator.py writes.

Each program must compute what its unprotected twin does. Each attack point that
hijacks the twin must be reported. A point may do nothing, if it is never reached
or if a longjmp abandons its victim, but most must work.
"""

import argparse
from pathlib import Path

import compare
from generator import generate

FLAG_SETS = [
    ["-O2"],
    ["-Os"],
    ["-O2", "-fPIC"],
    ["-O1", "-fno-omit-frame-pointer"],
    ["-O3", "-mno-red-zone"],
    ["-Oz"],
    ["-O0"],
]


def check_program(options: argparse.Namespace, seed: int) -> tuple[int, int]:
    """Returns how many attack points there were, and how many hijacks."""
    source = options.work / "program.c"
    source.write_text(generate(seed))
    flags = FLAG_SETS[seed % len(FLAG_SETS)]
    print(f"seed {seed}: {' '.join(flags)}", flush=True)

    include = f"-I{Path(__file__).parent}"
    flags = [include, f"-DSEED={seed}", *flags]
    twins = compare.build_twins(options, [str(source), *flags])
    _, points = twins.check_behaviour()
    hijacks = [p for p in points if compare.was_hijacked(compare.run(twins.plain, p))]
    for point in hijacks:
        twins.check_stopped(point, victim=r"\w+")
    return len(points), len(hijacks)


def main() -> None:
    parser = compare.make_parser(__doc__)
    parser.add_argument("--seed", type=int, required=True, help="the first seed")
    parser.add_argument("--count", type=int, required=True, help="how many programs")
    options = parser.parse_args()
    if options.count < 1:
        parser.error("--count must be positive")
    options.work.mkdir(parents=True, exist_ok=True)
    compare.forbid_core_dumps()

    seeds = range(options.seed, options.seed + options.count)
    results = [check_program(options, seed) for seed in seeds]
    points, hijacks = map(sum, zip(*results, strict=True))
    print(f"{len(seeds)} programs, {points} attack points, {hijacks} hijacks stopped")
    if 2 * hijacks < points:
        parser.exit(1, "error: too few of the attack points work\n")


if __name__ == "__main__":
    main()
