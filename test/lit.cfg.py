# ruff: noqa: F821
"""Substitutions shared by all suites. lit provides `config`."""

import atexit
import ctypes
import os
import shlex
import shutil
import subprocess
import tempfile

import lit.formats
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

config.name = "Backstop"
config.test_format = lit.formats.ShTest(execute_external=False)
config.suffixes = [".c", ".cpp", ".ll", ".mir", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = os.path.join(config.backstop_source, "test")
config.test_exec_root = os.path.join(config.backstop_build, "test")
config.environment["PATH"] = os.pathsep.join(
    [config.llvm_tools, config.environment["PATH"]]
)
config.environment["PYTHONPATH"] = os.path.join(config.test_source_root, "Inputs")


def built(path):
    return shlex.quote(os.path.join(config.backstop_build, path))


plugin = built("lib/backstop/BackstopPasses.so")
inputs = shlex.quote(os.path.join(config.test_source_root, "Inputs"))
real_clang = shlex.quote(config.real_clang)


def protecting(driver, mechanism):
    flags = f"-fsanitize={mechanism} -mllvm -verify-machineinstrs"
    flags = f"--start-no-unused-arguments {flags} --end-no-unused-arguments"
    return f"{built(f'bin/backstop-{driver}')} -I{inputs} {flags}"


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
    ("%traditional", "-fsanitize-shadowstack-layout=traditional"),
    ("%clangxx_plain", f"{real_clang} --driver-mode=g++ -I{inputs}"),
    ("%clang_plain", f"{real_clang} -I{inputs}"),
    ("%llc", f"llc -load={plugin} -verify-machineinstrs"),
    ("%opt", f"opt -load={plugin} -load-pass-plugin={plugin}"),
    ("%plugin", plugin),
    ("%build", shlex.quote(config.backstop_build)),
    ("%root", shlex.quote(config.backstop_source)),
    ("%inputs", inputs),
]


def succeeds(*command, stdin=""):
    if not shutil.which(command[0]):
        return False
    result = subprocess.run(command, input=stdin, text=True, capture_output=True)
    return result.returncode == 0


with open("/proc/cpuinfo") as cpuinfo:
    cpu_flags = set(cpuinfo.read().split())

may_use_perf = succeeds("perf", "stat", "-e", "page-faults:u", "true")
with open("/proc/self/status") as status:
    capabilities = int(status.read().split("CapEff:")[1].split()[0], 16)
has_cap_sys_admin = capabilities >> 21 & 1

clang = [config.real_clang, "-x", "c++", "-", "-o", os.devnull]
nothing = "int main() {}"
features = {
    "cpu-avx2": "avx2" in cpu_flags,
    "cpu-avx512": "avx512vl" in cpu_flags,
    "pkeys": ctypes.CDLL(None).pkey_alloc(0, 0) >= 0,
    "llvm-libunwind": succeeds(*clang, "-l:libunwind.so.1", stdin=nothing),
    "libcxx": succeeds(
        *clang,
        "-stdlib=libc++",
        "-static-libstdc++",
        stdin=f"#include <ios>\n{nothing}",
    ),
    "nongnu-libunwind": succeeds(*clang, "-l:libunwind.so.8", stdin=nothing),
    "boost-context": succeeds(*clang, "-lboost_context", stdin=nothing),
    "ld.gold": shutil.which("ld.gold"),
    "perf": may_use_perf,
    "uprobes": may_use_perf
    and has_cap_sys_admin
    and os.path.exists("/sys/bus/event_source/devices/uprobe"),
    # Containers often forbid ptrace.
    "gdb-python": succeeds(
        "gdb",
        "-nx",
        "-batch",
        "-ex",
        "starti",
        "-ex",
        "python gdb.newest_frame()",
        "true",
    ),
}
config.available_features |= {name for name, found in features.items() if found}
