# ruff: noqa: F821
"""The features, and the substitutions that several folders use.

lit provides `config`. A folder's lit.local.cfg adds only names of its own.
"""

import atexit
import os
import shlex
import shutil
import sys
import tempfile

import lit.util


def without_spaces(path):
    """lit does not quote %s and %t, so an awkward path gets a plain alias."""
    if shlex.quote(path) == path:
        return path
    folder = tempfile.mkdtemp(prefix="backstop-lit-")
    atexit.register(shutil.rmtree, folder)
    alias = os.path.join(folder, "alias")
    os.symlink(path, alias)
    # lit would resolve the alias again, and `rm -rf %t` would hit the wrong path.
    lit.util.abs_path_preserve_drive = os.path.abspath
    return alias


config.backstop_source = without_spaces(config.backstop_source)
config.backstop_build = without_spaces(config.backstop_build)

sys.dont_write_bytecode = True
sys.path.append(os.path.join(config.backstop_source, "test", "Inputs"))
import machine  # noqa: E402
from lit_format import WholeTest  # noqa: E402

config.name = "Backstop"
config.test_format = WholeTest()
config.suffixes = [".c", ".cpp", ".ll", ".mir", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = os.path.join(config.backstop_source, "test")
config.test_exec_root = os.path.join(config.backstop_build, "test")
config.environment["PATH"] = os.pathsep.join(
    [config.llvm_tools, config.environment["PATH"]]
)
config.environment["PYTHONPATH"] = os.path.join(config.test_source_root, "Inputs")
config.environment["PYTHONDONTWRITEBYTECODE"] = "1"

features = machine.features(
    config.real_clang, config.backstop_build, config.environment["PATH"]
)
# The symbolizer takes longer than all else that an allocator's test does.
config.heap_options = ["symbolize=0"]
if lit_config.params.get("markers") == "0":
    features["shared-markers"] = False
    config.heap_options.append("heap_guard_markers=0")
config.available_features |= {name for name in features if features[name]}
config.missing_features = {name for name in features if not features[name]}


def built(path):
    return shlex.quote(os.path.join(config.backstop_build, path))


plugin = built("lib/backstop/BackstopPasses.so")
inputs = shlex.quote(os.path.join(config.test_source_root, "Inputs"))
real_clang = shlex.quote(config.real_clang)
python = shlex.quote(sys.executable)


def protecting(driver, mechanism):
    flags = f"-fsanitize={mechanism} -mllvm -verify-machineinstrs"
    flags = f"--start-no-unused-arguments {flags} --end-no-unused-arguments"
    return f"{built(f'bin/backstop-{driver}')} -I{inputs} {flags}"


pack_toy = "tar -czf %t/toy_1.0.orig.tar.gz -C %S/Inputs toy-1.0"

# A name comes before any other that is a prefix of it.
config.substitutions += [
    ("%backstop_clangxx", built("bin/backstop-clang++")),
    ("%backstop_clang", built("bin/backstop-clang")),
    ("%clangxx_shadowstack", protecting("clang++", "shadowstack")),
    ("%clang_shadowstack", protecting("clang", "shadowstack")),
    ("%clangxx_splitstack", protecting("clang++", "splitstack")),
    ("%clang_splitstack", protecting("clang", "splitstack")),
    ("%isolate", "-fsanitize-splitstack-isolate"),
    ("%clangxx_diversify", protecting("clang++", "diversify")),
    ("%clang_diversify", protecting("clang", "diversify")),
    ("%clangxx_xom", protecting("clang++", "xom")),
    ("%clang_xom", protecting("clang", "xom")),
    ("%checks", "-fsanitize-xom-enforce=checks"),
    ("%pkeys", "-fsanitize-xom-enforce=pkeys"),
    ("%traditional", "-fsanitize-shadowstack-layout=traditional"),
    ("%clangxx_plain", f"{real_clang} --driver-mode=g++ -I{inputs}"),
    ("%clang_plain", f"{real_clang} -I{inputs}"),
    ("%real_clang", real_clang),
    ("%python", python),
    # Prints a command's output and then how it ended.
    ("%run", f"{python} -S {inputs}/run.py"),
    ("%gvisor", machine.GVISOR),
    ("%pack_toy", f"rm -rf %t && mkdir -p %t && {pack_toy}"),
    ("%llc", f"llc -load={plugin} -verify-machineinstrs"),
    ("%opt", f"opt -load={plugin} -load-pass-plugin={plugin}"),
    ("%plugin", plugin),
    ("%build", shlex.quote(config.backstop_build)),
    ("%root", shlex.quote(config.backstop_source)),
    ("%inputs", inputs),
]
