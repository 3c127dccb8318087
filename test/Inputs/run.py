"""usage: run.py [NAME=VALUE...] COMMAND...

Runs a command with its standard error on standard output, and then prints
"EXITED WITH n" or "KILLED BY SIGNAME". A shell cannot tell those two apart.
"""

import os
import resource
import signal
import subprocess
import sys

command = sys.argv[1:]
while "=" in command[0] and "/" not in command[0].partition("=")[0]:
    name, _, value = command.pop(0).partition("=")
    os.environ[name] = value

resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
status = subprocess.call(command, stderr=subprocess.STDOUT, timeout=120)
if status < 0:
    print("KILLED BY", signal.Signals(-status).name)
else:
    print("EXITED WITH", status)
