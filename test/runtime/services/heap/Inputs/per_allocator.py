"""A lit format that makes one test of a file for each of several configurations.

It is a module of its own because lit pickles tests for its workers.
"""

import re
from pathlib import Path

import lit.Test
from lit.BooleanExpression import BooleanExpression
from lit_format import WholeTest


class Instance(lit.Test.Test):
    """Its name, and so its %t, is that of the file with a suffix."""

    def __init__(self, suite, path, suffix, config):
        super().__init__(suite, (*path[:-1], f"{path[-1]}@{suffix}"), config)
        self.source = suite.getSourcePath(path)

    def getSourcePath(self):
        return self.source


class PerAllocator(WholeTest):
    def __init__(self, configurations, only):
        """`configurations` maps a name to a function from config to config.

        `only` maps some of those names to the only files that they run.
        """
        super().__init__()
        self.configurations = configurations
        self.only = only

    def __getstate__(self):
        return {**self.__dict__, "configurations": None}

    def __deepcopy__(self, memo):
        """lit copies the format for a subfolder, which needs the configurations."""
        return self

    def getTestsForPath(self, suite, path, lit_config, local_config):
        for test in super().getTestsForPath(suite, path, lit_config, local_config):
            text = Path(test.getSourcePath()).read_text()
            conditions = re.findall(r"\bHEAPS:(.*)", text)
            for name, configure in self.configurations.items():
                if name in self.only and path[-1] not in self.only[name]:
                    continue
                config = configure(local_config)
                features = config.available_features
                if all(BooleanExpression.evaluate(c, features) for c in conditions):
                    yield Instance(suite, path, name, config)
