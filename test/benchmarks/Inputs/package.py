"""Tests the layers of the Python package, and that every command can import it."""

import ast
import importlib.util
import subprocess
import sys
import unittest

from harness.common.paths import ROOT


def imported_names(path):
    """Yields the full name of everything that a module imports."""
    package = ".".join(path.relative_to(ROOT).parent.parts)
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            relative = "." * node.level + (node.module or "")
            module = importlib.util.resolve_name(relative, package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def commands(folder):
    return list((ROOT / folder).glob("*.py"))


class Package(unittest.TestCase):
    def test_each_layer_imports_only_itself_and_common(self):
        for layer in ("common", "benchmarks", "validation"):
            modules = [*(ROOT / "harness" / layer).rglob("*.py"), *commands(layer)]
            self.assertTrue(modules, layer)
            for path in modules:
                for name in imported_names(path):
                    if name.startswith("harness."):
                        self.assertIn(name.split(".")[1], (layer, "common"), path)

    def test_commands_start_from_any_folder_without_pythonpath(self):
        [misuse_table] = (ROOT / "test").rglob("misuse_table.py")
        for path in [*commands("benchmarks"), *commands("validation"), misuse_table]:
            command = [sys.executable, "-E", "-B", path, "--help"]
            self.assertIn(b"usage:", subprocess.check_output(command, cwd="/"), path)


unittest.main()
