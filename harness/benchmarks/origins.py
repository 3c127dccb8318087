"""Where a program's source comes from: a Debian tarball, or a folder of the user's."""

import dataclasses
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from harness.common.cache import digest, file_digest
from harness.common.errors import HarnessError
from harness.common.sources import Sources, tarball_version, unpack

from .suite import Program

# How objects, executables, libraries, bitcode and precompiled headers begin.
_COMPILED = (b"\x7fELF", b"!<arch>", b"!<thin>", b"BC\xc0\xde", b"CPCH", b"gpch")
_VERSION_CONTROL = (".git", ".hg", ".svn")
# These mark a configured build folder, which remembers its compiler and its path.
_CONFIGURED = ("CMakeCache.txt", "meson-private")


class Tarball:
    def __init__(self, path: Path, members: list[str]) -> None:
        self._path = path
        self._members = members
        self.digest = file_digest(path)
        self.version = tarball_version(path)

    def copy_to(self, tree: Path) -> None:
        unpack(self._path, tree, self._members)


@dataclasses.dataclass(frozen=True)
class _Entry:
    name: Path  # It is relative to the folder.
    link: str = ""  # The target of a symbolic link that stays one.


class Folder:
    """A local folder, without what earlier builds left in it.

    `make` would take an old object as up to date, and a build would then be
    measured without its flags.
    """

    def __init__(self, path: Path, cache: Path) -> None:
        self._path = path.resolve()
        self._cache = cache.resolve()
        self._entries = list(self._walk(Path(), (self._path,)))
        self.digest = digest([self._identify(entry) for entry in self._entries])
        self.version = f"local, digest {self.digest}"

    def _walk(self, name: Path, parents: tuple[Path, ...]) -> Iterator[_Entry]:
        """Links that lead out of the folder are followed, since the copy is elsewhere."""
        for path in sorted((self._path / name).iterdir()):
            target = Path(os.path.realpath(path))
            if self._is_left_out(path, target):
                continue
            if path.is_symlink() and target.is_relative_to(self._path):
                link = os.path.relpath(target, self._path / name)
                yield _Entry(name / path.name, link)
            elif path.is_file():
                yield _Entry(name / path.name)
            elif path.is_dir() and not any(p.is_relative_to(target) for p in parents):
                yield _Entry(name / path.name)
                yield from self._walk(name / path.name, (*parents, target))

    def _is_left_out(self, path: Path, target: Path) -> bool:
        if path.name in (*_VERSION_CONTROL, *_CONFIGURED) or target == self._cache:
            return True
        if path.is_file():
            with path.open("rb") as file:
                return file.read(8).startswith(_COMPILED)
        return any((path / mark).exists() for mark in _CONFIGURED)

    def _identify(self, entry: _Entry) -> tuple[str, str]:
        path = self._path / entry.name
        if entry.link or path.is_dir():
            return str(entry.name), entry.link
        return str(entry.name), file_digest(path)

    def copy_to(self, tree: Path) -> None:
        tree.mkdir(parents=True)
        for entry in self._entries:
            original, copy = self._path / entry.name, tree / entry.name
            if entry.link:
                copy.symlink_to(entry.link)
            elif original.is_dir():
                copy.mkdir()
            else:
                # The times are kept, or `make` would regenerate files.
                shutil.copy2(original, copy)


Origin = Tarball | Folder


def find_origin(program: Program, sources: Sources, cache: Path) -> Origin:
    if not program.folder:
        return Tarball(sources.tarball(program.source), program.unpack)
    path = program.home / os.path.expanduser(program.folder)
    if not path.is_dir():
        raise HarnessError(f"{program.name}: {path} is not a folder")
    return Folder(path, cache)
