"""The error that a command shows to its user, and the parts of its message."""

import difflib
from collections.abc import Iterable


class HarnessError(Exception):
    """A failure that the user can act on. It is shown without a traceback."""


def tail(text: str, lines: int = 12) -> str:
    """Quotes the last lines of a tool's output, for the end of a message."""
    return "".join(f"\n  | {line[:300]}" for line in text.splitlines()[-lines:])


def suggestion(word: str, known: Iterable[str]) -> str:
    """Names the known word closest to a misspelt one, or else lists them all."""
    names = sorted(known)
    close = difflib.get_close_matches(word, names, n=1)
    return f"did you mean '{close[0]}'?" if close else f"known: {', '.join(names)}"
