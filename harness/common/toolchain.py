"""Chooses between stock Clang and Backstop's driver for a set of flags.

The driver, plugin, headers and libraries are copied into the cache under their digest,
so that rebuilding Backstop cannot change a comparison that is under way.
"""

import dataclasses
import functools
import os
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from .cache import digest, file_digest, locked
from .errors import HarnessError, tail
from .processes import capture


@dataclasses.dataclass(frozen=True)
class Compiler:
    c: tuple[str, ...]
    cxx: tuple[str, ...]
    identity: str  # This cache key changes whenever the generated code might.


def find_clang(name: str) -> Path:
    if found := shutil.which(name):
        return Path(found).absolute()
    raise HarnessError(f"{name} was not found; name Clang 22 with --clang")


class Toolchain:
    def __init__(self, clang: str, prefix: Path, cache: Path) -> None:
        self.clang = str(find_clang(clang))
        self.clang_version = capture([self.clang, "--version"]).splitlines()[0]
        self.backstop_digest = ""
        self.library_digests: dict[str, str] = {}
        self._prefix = prefix.resolve()
        self._cache = cache
        self._chosen: dict[tuple[str, ...], Compiler] = {}

    def compiler_for(self, flags: tuple[str, ...]) -> Compiler:
        """Returns stock Clang if it accepts the flags, and else Backstop's driver."""
        if flags not in self._chosen:
            compiler = Compiler(
                (self.clang,), (self.clang, "--driver-mode=g++"), self.clang_version
            )
            if _rejection(compiler, flags):
                compiler = self._driver
                if reason := _rejection(compiler, flags):
                    raise HarnessError(f"bad flags {' '.join(flags)}:{tail(reason)}")
            self._chosen[flags] = compiler
        return self._chosen[flags]

    def library(self, name: str) -> Path:
        """Returns the cached copy of one of Backstop's shared libraries."""
        original = self._prefix / "lib" / name
        if not original.is_file():
            raise HarnessError(
                f"{self._prefix} holds no lib/{name}; build Backstop, or pass --toolchain"
            )
        # All callers get the same copy, even if the library is rebuilt meanwhile.
        key = self.library_digests.setdefault(name, file_digest(original)[:16])
        copy = self._cache / "toolchains" / key / name
        with locked(copy):
            if not copy.exists():
                shutil.copy2(original, copy.with_suffix(".partial"))
                copy.with_suffix(".partial").rename(copy)
        return copy

    @functools.cached_property
    def _driver(self) -> Compiler:
        prefix = self._prefix
        if not (prefix / "bin/backstop-clang").is_file():
            raise HarnessError(
                f"stock Clang rejects the flags, and {prefix} holds no "
                "bin/backstop-clang; build Backstop, or pass --toolchain"
            )
        # The headers lie behind a symbolic link, which ** does not follow.
        parts = ("bin/backstop-clang*", "lib/backstop/**/*", "lib/backstop/include/*/*")
        found = {path for part in parts for path in prefix.glob(part)}
        files = sorted(str(p.relative_to(prefix)) for p in found if p.is_file())
        self.backstop_digest = digest([(f, file_digest(prefix / f)) for f in files])
        copy = self._cache / "toolchains" / self.backstop_digest
        with locked(copy):
            if not copy.exists():
                partial = copy.with_suffix(".partial")
                for name in files:
                    (partial / name).parent.mkdir(parents=True, exist_ok=True)
                    shutil.copy2(prefix / name, partial / name)
                partial.rename(copy)
        return Compiler(
            (str(copy / "bin/backstop-clang"),),
            (str(copy / "bin/backstop-clang++"),),
            f"{self.clang_version} {self.backstop_digest}",
        )


def _rejection(compiler: Compiler, flags: Sequence[str]) -> str:
    """Returns the compiler's error for the flags, or "" if it accepts them."""
    command = [*compiler.c, *flags, "-S", "-o", "-", "-xc", os.devnull]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    return (done.stderr or "no message") if done.returncode else ""
