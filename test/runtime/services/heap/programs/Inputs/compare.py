"""usage: compare.py LIBRARY FOLDER PROGRAM COMMAND...

Runs a command in an empty folder, plainly and then with the library preloaded,
and prints its output if that is the same both times. The dynamic linker's log
has to show that PROGRAM's allocations, and everyone else's, went to the library.
"""

import difflib
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

BINDING = re.compile(
    r"binding file (.+) \[0\] to (.+) \[0\]: normal symbol `(?:malloc|free|_Znwm)'"
)


def require_use(library, program, logs):
    bindings = {
        (Path(user).name, Path(provider).name)
        for log in logs
        for user, provider in BINDING.findall(log.read_text())
    }
    ours = Path(library).name
    if (Path(program).name, ours) not in bindings:
        sys.exit(f"error: {program} did not use {ours}: {sorted(bindings)}")
    for user, provider in bindings:
        if ours not in (user, provider) and provider.startswith(("libc.", "libstdc++")):
            sys.exit(f"error: {user} allocates from {provider}")


def compare(library, folder, program, scenario):
    """`scenario` starts the program in the environment given, and returns text."""
    folder = Path(folder)
    shutil.rmtree(folder, ignore_errors=True)
    preload = {
        "LD_PRELOAD": library,
        "LD_DEBUG": "bindings",
        "LD_DEBUG_OUTPUT": str(folder / "bindings"),
    }
    outputs = []
    for name, additions in ("plain", {}), ("preloaded", preload):
        (folder / name).mkdir(parents=True)
        os.chdir(folder / name)
        outputs.append(scenario({**os.environ, **additions}).splitlines())

    if difference := list(difflib.unified_diff(*outputs, "plain", "preloaded")):
        sys.exit("\n".join(difference))
    logs = list(folder.glob("bindings.*"))
    require_use(library, program, logs)
    for log in logs:
        log.unlink()
    print(*outputs[1], sep="\n")


def main():
    library, folder, program, *command = sys.argv[1:]

    def scenario(environment):
        done = subprocess.run(
            command,
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=300,
        )
        if done.returncode:
            sys.exit(f"{done.stdout}\nerror: status {done.returncode} in {Path.cwd()}")
        return done.stdout

    compare(library, folder, program, scenario)


if __name__ == "__main__":
    main()
