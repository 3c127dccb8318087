"""Finds, or builds, the allocators that a flag set can preload by name."""

import os
from pathlib import Path

from harness.common.errors import HarnessError
from harness.common.paths import BENCHMARKS
from harness.common.processes import capture
from harness.common.sources import Sources
from harness.common.toolchain import Toolchain

from .building import Build
from .flagsets import FlagSet
from .origins import find_origin
from .suite import Program

# Debian's binary package lacks mimalloc's secure mode, so that is built from source.
_SECURE_MIMALLOC = Program(
    "mimalloc-secure",
    BENCHMARKS,
    run="",
    source="mimalloc",
    needs=["cmake"],
    build="cmake -B out -DCMAKE_BUILD_TYPE=Release -DMI_SECURE=ON -DMI_BUILD_TESTS=OFF"
    " && make -C out mimalloc",
    executable="out/libmimalloc-secure.so",
)


class Allocators:
    def __init__(self, toolchain: Toolchain, sources: Sources, cache: Path) -> None:
        self._toolchain = toolchain
        self._sources = sources
        self._cache = cache

    def locate(self, name: str) -> Path:
        """Returns a known allocator's library. Any other name is taken as a path."""
        match name:
            case "freeguard" | "oscar":
                return self._toolchain.library(f"libbackstop-{name}.so")
            case "scudo":
                return self._scudo()
            case "mimalloc-secure":
                return self._build(_SECURE_MIMALLOC)
        return Path(name)

    def _scudo(self) -> Path:
        # The name depends on how LLVM's runtimes were laid out.
        for suffix in ("-x86_64", ""):
            query = f"-print-file-name=libclang_rt.scudo_standalone{suffix}.so"
            path = Path(capture([self._toolchain.clang, query]).strip())
            if path.is_absolute():
                return path
        raise HarnessError("Clang has no Scudo library; install libclang-rt-22-dev")

    def _build(self, recipe: Program) -> Path:
        origin = find_origin(recipe, self._sources, self._cache)
        compiler = self._toolchain.compiler_for(())
        build = Build(recipe, origin, FlagSet("plain"), compiler, self._cache)
        build.make(len(os.sched_getaffinity(0)), "[allocator]")
        return build.executable
