"""Finds a program's upstream tarball in a folder, or fetches it through apt.

apt runs unprivileged on a private state folder, with source entries derived
from the system's binary ones. The system's configuration is left as it is.
"""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from .cache import file_digest, locked
from .errors import HarnessError, tail
from .output import progress
from .processes import capture


def _find(folder: Path, package: str) -> Path | None:
    """Returns the package's tarball with the highest version, if there is one."""
    found = [
        path
        for path in folder.glob(f"{package}_*.orig.tar*")
        if re.search(r"\.tar(\.(gz|xz|bz2|zst))?$", path.name)
    ]
    return max(
        found, key=lambda p: [int(n) for n in re.findall(r"\d+", p.name)], default=None
    )


def tarball_version(tarball: Path) -> str:
    return tarball.name.partition("_")[2].partition(".orig.tar")[0]


def unpack(tarball: Path, folder: Path, members: Sequence[str] = ()) -> None:
    """Extracts the tarball into `folder`, without its top folder if it has one.

    `members` are wildcards, relative to the top folder. The default is everything.
    """
    folder.mkdir(parents=True, exist_ok=True)
    names = capture(["tar", "-tf", tarball]).splitlines()
    tar = ["tar", "-xf", str(tarball.resolve())]
    tar += ["--no-same-owner", "--wildcards", "--no-wildcards-match-slash"]
    if len({name.partition("/")[0] for name in names}) == 1:
        members = ["--strip-components=1", *(f"*/{name}" for name in members)]
    capture([*tar, *members], cwd=folder)


def derive_source_entries(apt_config: Path, destination: Path) -> None:
    """Copies apt's entries, in both formats, with `deb` turned into `deb-src`."""
    shutil.rmtree(destination, ignore_errors=True)
    destination.mkdir(parents=True)
    files = [apt_config / "sources.list", *apt_config.glob("sources.list.d/*")]
    for number, path in enumerate(files):
        if path.suffix not in (".list", ".sources") or not os.access(path, os.R_OK):
            continue
        text = re.sub(r"(?m)^[ \t]*deb-src\s.*$", "", path.read_text())
        text = re.sub(r"(?m)^[ \t]*deb(?=\s)", "deb-src", text)
        text = re.sub(r"(?mi)^Types:.*$", "Types: deb-src", text)
        (destination / f"{number}{path.suffix}").write_text(text)


class Sources:
    def __init__(self, cache: Path, folder: Path | None) -> None:
        if folder and not folder.is_dir():
            raise HarnessError(f"{folder} is not a folder")
        self._folder = folder.resolve() if folder else None
        self._downloads = cache / "tarballs"
        self._state = cache / "apt"
        self._update_log: str | None = None

    def tarball(self, package: str) -> Path:
        if self._folder:
            if found := _find(self._folder, package):
                return found
            raise HarnessError(f"{self._folder} holds no {package}_*.orig.tar.*")
        with locked(self._downloads):
            return _find(self._downloads, package) or self._fetch(package)

    def _apt(self, cwd: Path, *arguments: str) -> str:
        options = {
            "Dir::Etc::SourceList": os.devnull,
            "Dir::Etc::SourceParts": self._state / "sources",
            "Dir::State::Lists": self._state / "lists",
            "Dir::Cache": self._state / "cache",
        }
        command = ["apt-get", "-q", *(f"-o{k}={v}" for k, v in options.items())]
        done = subprocess.run(
            [*command, *arguments], cwd=cwd, capture_output=True, text=True, check=False
        )
        return done.stdout + done.stderr

    def _fetch(self, package: str) -> Path:
        if not shutil.which("apt-get"):
            raise HarnessError(
                f"there is no apt-get to fetch {package} with; put its "
                f"{package}_VERSION.orig.tar.* in a folder and pass --tarballs"
            )
        progress(f"fetching {package}")
        if self._update_log is None:
            for folder in ("lists/partial", "cache/archives/partial"):
                (self._state / folder).mkdir(parents=True, exist_ok=True)
            derive_source_entries(Path("/etc/apt"), self._state / "sources")
            # Third-party repositories often have no sources, and fail the update.
            self._update_log = self._apt(self._state, "update")

        self._downloads.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self._state) as scratch:
            # apt also fails if it cannot fetch Debian's patches, which are not needed.
            # So its status is ignored, and the tarball counts as complete if
            # it has the digest that apt's index gives.
            request = ["source", "--download-only", "--only-source", package]
            index = self._apt(Path(scratch), *request, "--print-uris")
            log = self._apt(Path(scratch), *request)
            found = _find(Path(scratch), package)
            if found and any(
                file_digest(found, kind) in index for kind in ("sha256", "sha512")
            ):
                return found.replace(self._downloads / found.name)
        raise HarnessError(
            f"apt could not fetch the source of {package}; --tarballs reads a "
            f"folder instead:{tail(self._update_log + log)}"
        )
