"""usage: allowed_calls.py SET SYSTEMD-ANALYZE...

Prints the system calls in one of systemd's sets, as the elements of a C array.
"""

import subprocess
import sys
from collections.abc import Iterator


def expand(name: str) -> Iterator[str]:
    if not name.startswith("@"):
        yield name
        return
    listing = subprocess.run(
        [*sys.argv[2:], "syscall-filter", name],
        capture_output=True,
        text=True,
        check=True,
    ).stdout
    for member in map(str.strip, listing.splitlines()[1:]):
        if member and not member.startswith("#"):
            yield from expand(member)


# The sets also name calls that only other processors have.
for call in sorted(set(expand(sys.argv[1]))):
    print(f"#ifdef __NR_{call}\n__NR_{call},\n#endif")
