"""Runs every attack against every defence, and checks the threat model's tables.

Their first columns are headed "Defence" and "Disguise". Variants that the first has
no row for must follow its rule: an attack succeeds only if it does against each
of the variant's options alone.
"""

import argparse
import itertools
import os
import resource
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import variants

PEERS = {
    "None": [],
    "Stack canary": ["-fstack-protector-all"],
    "SafeStack": ["-fsanitize=safe-stack"],
}
DISGUISES = {
    "xor": variants.flags_of("xor+alone"),
    "decoy": [*variants.flags_of("decoy"), "-DHAS_DECOYS"],
}
RACES = ("Entry", "Exit")
GUESSES = ("Disclose", "Reuse")
WINDOW_IS_OVER = 77
REPORTS = ("ERROR: Backstop: ", "stack smashing detected")
# From the attacker's best to their worst.
OUTCOMES = ["Succeeds", "Crashes", "Stopped", "No effect"]


def read_table(page: Path, heading: str) -> dict[str, dict[str, str]]:
    lines = page.read_text().splitlines()
    lines = itertools.dropwhile(
        lambda line: not line.startswith(f"| {heading} |"), lines
    )
    (_, *attacks), _, *rows = (
        [cell.strip(" *`") for cell in line.strip("|").split("|")]
        for line in itertools.takewhile(bool, lines)
    )
    return {name: dict(zip(attacks, cells, strict=True)) for name, *cells in rows}


def attempt(*command: object) -> str | None:
    done = subprocess.run(
        list(map(str, command)),
        env={**os.environ, "BACKSTOP_OPTIONS": "symbolize=0"},
        capture_output=True,
        text=True,
        timeout=300,
    )
    if done.returncode == WINDOW_IS_OVER:
        return None
    if done.returncode == 0:
        return {"HIJACKED\n": "Succeeds", "SURVIVED\n": "No effect"}[done.stdout]
    if done.returncode == -signal.SIGSEGV:
        return "Crashes"
    if done.returncode == -signal.SIGABRT and any(r in done.stderr for r in REPORTS):
        return "Stopped"
    sys.exit(f"error: {done.args} ended with status {done.returncode}\n{done.stderr}")


def outcome(program: Path, attack: str) -> str:
    if attack in GUESSES:
        results = {attempt(program, attack, guess) for guess in (0, 1)}
        return (
            "Half the time"
            if "Succeeds" in results and len(results) > 1
            else results.pop()
        )
    steps = itertools.count() if attack in RACES else [0]
    attempts = (attempt(program, attack, step) for step in steps)
    return min(itertools.takewhile(bool, attempts), key=OUTCOMES.index)


def measure(options: argparse.Namespace, defence: str, attacks) -> dict[str, str]:
    if defence in PEERS:
        compiler = options.plain + PEERS[defence]
    elif defence in DISGUISES:
        compiler = options.protected + DISGUISES[defence]
    else:
        compiler = options.protected + variants.flags_of(defence)
    program = options.work / defence.replace(" ", "-")
    sources = sorted(Path(__file__).parent.glob("*.c"))
    subprocess.run([*compiler, *options.flags, *sources, "-o", program], check=True)
    return {attack: outcome(program, attack) for attack in attacks}


def successes(row: dict[str, str]) -> set[str]:
    return {attack for attack, result in row.items() if result == "Succeeds"}


def find_errors(options: argparse.Namespace, heading: str, others) -> list[str]:
    table = read_table(options.page, heading)
    attacks = table["None"].keys()
    if successes(table["None"]) != attacks:
        sys.exit("error: every attack needs a control that it succeeds against")
    wrong = []
    for defence in dict.fromkeys([*table, *others]):
        row = measure(options, defence, attacks)
        print(f"| {defence} | {' | '.join(row.values())} |")
        if defence in table:
            agrees = row == table[defence]
        else:
            alone = (successes(table[option]) for option in defence.split("+"))
            agrees = successes(row) == set.intersection(*alone)
        if not agrees:
            wrong.append(defence)
    return wrong


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("--plain", "--protected", "--flags"):
        parser.add_argument(name, type=shlex.split, required=True)
    for name in ("--page", "--work"):
        parser.add_argument(name, type=Path, required=True)
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    wrong = find_errors(options, "Defence", variants.PARALLEL + variants.TRADITIONAL)
    wrong += find_errors(options, "Disguise", [])
    if wrong:
        sys.exit(f"error: {options.page} is wrong about: {', '.join(wrong)}")


if __name__ == "__main__":
    main()
