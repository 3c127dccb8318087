"""usage: each.py strict|every LIBRARY BACKSTOP_OPTIONS=... [--linked] COMMAND...

Runs a command under several of Oscar's configurations, and fails if it fails
or prints a message of Backstop's under any of them.
"""

import os
import resource
import subprocess
import sys

STRICT = ["oscar_mode=strict", "heap_guard_markers=0", "oscar_backend=remap"]
SETS = {
    "strict": STRICT,
    "every": [*STRICT, "oscar_mode=batched", "oscar_mode=shared"],
}

which, library, assignment, *command = sys.argv[1:]
if command[0] == "--linked":
    del command[0]
else:
    os.environ["LD_PRELOAD"] = library

resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
for option in SETS[which]:
    os.environ["BACKSTOP_OPTIONS"] = f"{assignment.partition('=')[2]}:{option}"
    done = subprocess.run(command, stderr=subprocess.PIPE, text=True, timeout=120)
    if done.returncode or "Backstop:" in done.stderr:
        sys.exit(f"{done.stderr}error: status {done.returncode} with {option}")
