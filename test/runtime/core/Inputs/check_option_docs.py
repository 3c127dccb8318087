"""usage: check_option_docs.py PAGE < HELP

Checks that the page's table is what a program printed for help=1.
"""

import difflib
import re
import sys

option = r"\t(\w+)\n\t\t- (.*) \(Current Value: (.*)\)\n"
rows = []
for name, text, value in re.findall(option, sys.stdin.read()):
    default = "0" if name == "help" else value
    rows.append(f"| `{name}` | {f'`{default}`' if default else 'empty'} | {text} |\n")

with open(sys.argv[1]) as page:
    table = page.read().partition("| Option |")[2].partition("\n\n")[0] + "\n"
documented = table.splitlines(keepends=True)[2:]
sys.stdout.writelines(difflib.unified_diff(documented, rows, sys.argv[1], "help=1"))
sys.exit(not rows or documented != rows)
