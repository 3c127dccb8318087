"""usage: check_links.py ROOT

Checks that each relative link in the Markdown files of ROOT and of ROOT/docs
leads to a file, and to a heading if it names one. Also checks that some other
page links to each page under ROOT/docs.
"""

import re
import sys
from pathlib import Path

FENCED_CODE = re.compile(r"^```.*?^```", re.MULTILINE | re.DOTALL)
HEADING = re.compile(r"^#+ (.*)", re.MULTILINE)
RELATIVE_LINK = re.compile(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)")


def read_prose(page: Path) -> str:
    return FENCED_CODE.sub("", page.read_text(encoding="utf-8"))


def find_anchors(page: Path) -> set[str]:
    """Returns the names that GitHub gives to the page's headings."""
    return {
        re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
        for heading in HEADING.findall(read_prose(page))
    }


def find_errors(root: Path) -> list[str]:
    manual = sorted(root.glob("docs/**/*.md"))
    if not manual:
        return ["docs: has no pages"]
    errors = []
    unlinked = set(manual)
    for page in sorted(root.glob("*.md")) + manual:
        name = page.relative_to(root)
        for path, anchor in RELATIVE_LINK.findall(read_prose(page)):
            target = (page.parent / path).resolve() if path else page
            if not target.exists():
                errors.append(f"{name}: no file {path}")
            elif anchor and anchor not in find_anchors(target):
                errors.append(f"{name}: no heading {path}#{anchor}")
            if target != page:
                unlinked.discard(target)
    return errors + [
        f"{page.relative_to(root)}: no page links to it" for page in sorted(unlinked)
    ]


if __name__ == "__main__":
    sys.exit("\n".join(find_errors(Path(sys.argv[1]).resolve())) or None)
