"""Progress messages, and Markdown tables that also read well in a terminal."""

import sys
from collections.abc import Sequence


def progress(message: str) -> None:
    sys.stderr.write(message + "\n")
    sys.stderr.flush()


def markdown_table(rows: Sequence[Sequence[str]]) -> str:
    cells = [[cell.replace("|", r"\|") for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join(
        "| " + " | ".join(map(str.ljust, row, widths)) + " |" for row in cells
    )
