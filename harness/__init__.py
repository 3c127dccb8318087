"""The Python code behind the commands in benchmarks/ and validation/.

`common` holds the plumbing. `benchmarks` and `validation` both import it, and
neither imports the other.

Python looks for packages beside the script that it runs. Each folder of commands
therefore has a symbolic link to this package, and nothing needs installing.
"""

import sys

if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit(f"{sys.argv[0]}: error: this needs Python 3.11 or later")
