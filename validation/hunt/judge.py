"""Builds and runs one pair, and decides what became of it.

A program has one plain build, its reference. Only a pair that differs from that
gets a plain build with its own flags, which tells Clang's faults from Backstop's.
"""

import dataclasses
import re
import shlex
import threading
from pathlib import Path

from harness.support import BenchmarkError, file_digest
from harness.toolchain import Compiler

from .commands import Finished, execute
from .programs import SUITES, Program, Programs
from .results import Outcome, Pair, Result, load

_TOOL_SECONDS = 60
_PLAIN_SECONDS = 1
_PROTECTED_SECONDS = 20

# The refusals that the manual describes. The split stack's own verifier words its
# findings as refusals too, and those are faults.
_REFUSALS = re.compile(
    r"-fsanitize=splitstack reserves r14"
    r"|assembly that names r14 or calls cannot be `asm goto`"
)
# These only follow from another error.
_SEQUELS = re.compile("linker command failed|it has a use of its own for r14")


@dataclasses.dataclass(frozen=True)
class _Trial:
    steps: tuple[Finished, ...]  # The build, and the run if there was one.

    @property
    def built(self) -> bool:
        return self.steps[0].status == 0

    @property
    def succeeded(self) -> bool:
        return self.steps[-1].status == 0

    @property
    def output(self) -> str:
        return "".join(run.output for run in self.steps[1:])

    def __str__(self) -> str:
        return "".join(map(str, self.steps))


@dataclasses.dataclass(frozen=True)
class _Reference:
    arguments: list[str]
    output: str | None  # None if the program fails.
    log: str


def _is_refusal(build: Finished) -> bool:
    errors = [
        line
        for line in build.output.splitlines()
        if "error: " in line and not _SEQUELS.search(line)
    ]
    return build.status == 1 and bool(errors) and all(map(_REFUSALS.search, errors))


class Judge:
    def __init__(
        self,
        programs: Programs,
        clang: Compiler,
        driver: Compiler,
        verifier: Path | None,
        work: Path,
    ) -> None:
        if verifier and not verifier.is_file():
            raise BenchmarkError(
                f"there is no {verifier}; build Backstop, or pass --no-verify"
            )
        self._programs = programs
        self._clang = clang
        self._driver = driver
        self._verifier = verifier
        self._verifier_digest = file_digest(verifier) if verifier else ""
        self._work = work
        self._locks: dict[Program, threading.Lock] = {}
        self._references: dict[Program, _Reference] = {}

    def recall(self, pair: Pair) -> Result | None:
        """An earlier result, if nothing has changed that it rests on."""
        result = self._load(pair)
        return result if result and not self._needs_verifying(pair, result) else None

    def forget(self, pair: Pair) -> None:
        (self._work / pair.folder / "result.json").unlink(missing_ok=True)

    def decide(self, pair: Pair) -> Result:
        folder = self._work / pair.folder
        folder.mkdir(parents=True, exist_ok=True)
        result = self._load(pair)
        if not result or not (folder / "protected").exists():
            self.forget(pair)
            result = Result(*self._compare(pair, folder), self._driver.identity)
        if self._needs_verifying(pair, result):
            result = self._verify(result, folder)
        result.save(folder / "result.json")
        return result

    def _load(self, pair: Pair) -> Result | None:
        result = load(self._work / pair.folder / "result.json")
        return result if result and result.toolchain == self._driver.identity else None

    def _needs_verifying(self, pair: Pair, result: Result) -> bool:
        return (
            self._verifier is not None
            and pair.configuration.changes_code()
            and result.outcome in (Outcome.AGREES, Outcome.REJECTED)
            and result.verifier != self._verifier_digest
        )

    def _verify(self, result: Result, folder: Path) -> Result:
        assert self._verifier
        done = execute([self._verifier, folder / "protected"], folder, _TOOL_SECONDS)
        outcome, log = (Outcome.REJECTED, done) if done.status else (Outcome.AGREES, "")
        return Result(outcome, str(log), result.toolchain, self._verifier_digest)

    def _compare(self, pair: Pair, folder: Path) -> tuple[Outcome, str]:
        reference = self._reference(pair.program)
        if reference.output is None:
            return Outcome.SKIPPED, reference.log
        flags = [*shlex.split(pair.configuration.plain), *reference.arguments]
        protection = shlex.split(pair.configuration.protection)
        protected = self._try(pair.program, flags, folder, protection)
        if protected.succeeded and protected.output == reference.output:
            return Outcome.AGREES, ""
        if _is_refusal(protected.steps[0]):
            return Outcome.REFUSED, str(protected)
        plain = self._try(pair.program, flags, folder)
        if not plain.succeeded or plain.output != reference.output:
            return Outcome.SKIPPED, str(plain)
        if not protected.built:
            return Outcome.BUILD_FAILS, str(protected)
        return Outcome.DIFFERS, f"{plain}{protected}"

    def _reference(self, program: Program) -> _Reference:
        with self._locks.setdefault(program, threading.Lock()):
            if program not in self._references:
                folder = self._work / program.folder
                arguments = self._programs.arguments(program, folder)
                flags = [SUITES[program.suite].level, *arguments]
                plain = self._try(program, flags, folder)
                output = plain.output if plain.succeeded else None
                self._references[program] = _Reference(arguments, output, str(plain))
            return self._references[program]

    def _try(
        self,
        program: Program,
        flags: list[str],
        folder: Path,
        protection: list[str] | None = None,
    ) -> _Trial:
        compiler, binary, seconds = (
            (self._clang, folder / "plain", _PLAIN_SECONDS)
            if protection is None
            else (self._driver, folder / "protected", _PROTECTED_SECONDS)
        )
        command = [*compiler.c, *(protection or []), *flags, "-w"]
        command += ["-fno-crash-diagnostics", "-mllvm", "-verify-machineinstrs"]
        if any(flag.startswith("-flto") for flag in flags):
            command += ["-fuse-ld=lld", "-Wl,-mllvm,-verify-machineinstrs"]
        binary.unlink(missing_ok=True)
        build = execute([*command, "-lm", "-o", binary], folder, _TOOL_SECONDS)
        if build.status or not SUITES[program.suite].runs:
            return _Trial((build,))
        return _Trial((build, execute([binary], folder, seconds)))
