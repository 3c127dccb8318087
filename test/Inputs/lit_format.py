"""The format of all tests. It is a module because lit pickles it for its workers."""

import re
from pathlib import Path

import lit.formats
import lit.Test
from lit.BooleanExpression import BooleanExpression


class WholeTest(lit.formats.ShTest):
    """A test passes only if `%if` left out nothing for want of a feature.

    Otherwise its other commands still run and can fail it, but it counts as
    unsupported. `config.missing_features` names what the machine lacks.
    """

    def __init__(self):
        super().__init__(execute_external=False)

    def execute(self, test, lit_config):
        result = super().execute(test, lit_config)
        if result.code != lit.Test.PASS:
            return result
        here = test.config.available_features
        ideal = here | test.config.missing_features
        text = Path(test.getSourcePath()).read_text(errors="replace")
        unmet = {
            condition
            for condition in re.findall(r"%if ([^%]+) %\{", text)
            if BooleanExpression.evaluate(condition, ideal)
            and not BooleanExpression.evaluate(condition, here)
        }
        if not unmet:
            return result
        reason = f"Left out the commands that need {', '.join(sorted(unmet))}"
        return lit.Test.Result(lit.Test.UNSUPPORTED, reason)
