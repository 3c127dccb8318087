"""What became of one program under one configuration, kept beside its binary."""

import dataclasses
import enum
import json
from pathlib import Path

from harness.common.cache import digest
from harness.common.files import write_atomically

from .configurations import Configuration
from .programs import Program


class Outcome(enum.StrEnum):
    AGREES = "agrees"
    SKIPPED = "skipped"  # The program fails without protection too.
    REFUSED = "refused"  # The build stops with an error that the manual describes.
    BUILD_FAILS = "build fails"
    DIFFERS = "differs"
    REJECTED = "rejected"  # backstop-verify finds fault with the binary.


FAULTS = (Outcome.BUILD_FAILS, Outcome.DIFFERS, Outcome.REJECTED)


@dataclasses.dataclass(frozen=True)
class Pair:
    program: Program
    configuration: Configuration

    @property
    def folder(self) -> Path:
        return self.program.folder / digest(*dataclasses.astuple(self.configuration))


@dataclasses.dataclass(frozen=True)
class Result:
    outcome: Outcome
    log: str  # The commands that decided it, and what they printed.
    toolchain: str
    verifier: str = ""  # The digest of the verifier that checked the binary.

    def save(self, path: Path) -> None:
        write_atomically(path, json.dumps(dataclasses.asdict(self), indent=1))


def load(path: Path) -> Result | None:
    """A missing or damaged result is worked out again."""
    try:
        fields = json.loads(path.read_bytes())
        return Result(**fields | {"outcome": Outcome(fields["outcome"])})
    except (FileNotFoundError, KeyError, TypeError, ValueError):
        return None
