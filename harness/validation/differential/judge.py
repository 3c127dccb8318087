"""Builds and runs one pair, and decides what became of it.

A program has one plain build, its reference. Only a pair that differs from that
gets a plain build with its own flags, which tells Clang's faults from Backstop's.
"""

import contextlib
import dataclasses
import re
import shlex
import threading
from pathlib import Path

from harness.common.cache import file_digest
from harness.common.errors import HarnessError
from harness.common.toolchain import Compiler

from .commands import Finished, execute
from .programs import SUITES, Program, Programs
from .recipes import Recipe, Step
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
# These errors are only the consequences of an earlier one.
_FOLLOW_ON_ERRORS = re.compile("linker command failed|it has a use of its own for r14")


@dataclasses.dataclass(frozen=True)
class _Trial:
    builds: list[Finished]  # They end with the first that fails.
    run: Finished | None = None

    @property
    def built(self) -> bool:
        return self.builds[-1].status == 0

    @property
    def output(self) -> str | None:
        """What the program printed, or None if a build or the run has failed."""
        if not self.built or (self.run and self.run.status):
            return None
        return self.run.output if self.run else ""

    def __str__(self) -> str:
        return "".join(map(str, self.builds)) + str(self.run or "")


def _is_refusal(build: Finished) -> bool:
    errors = [
        line
        for line in build.output.splitlines()
        if "error: " in line and not _FOLLOW_ON_ERRORS.search(line)
    ]
    return build.status == 1 and bool(errors) and all(map(_REFUSALS.search, errors))


def _build(compiler: Compiler, flags: list[str], step: Step) -> Finished:
    command = [*(compiler.cxx if step.cxx else compiler.c), *flags, *step.arguments]
    command += ["-w", "-fno-crash-diagnostics", "-mllvm", "-verify-machineinstrs"]
    if any(flag.startswith("-flto") for flag in flags):
        command += ["-fuse-ld=lld", "-Wl,-mllvm,-verify-machineinstrs"]
    step.output.parent.mkdir(parents=True, exist_ok=True)
    step.output.unlink(missing_ok=True)
    return execute([*command, "-o", step.output], step.output.parent, _TOOL_SECONDS)


def _try(
    compiler: Compiler, flags: list[str], recipe: Recipe, folder: Path, seconds: int
) -> _Trial:
    builds = []
    for step in recipe.steps:
        builds.append(_build(compiler, flags, step))
        if builds[-1].status:
            return _Trial(builds)
    return _Trial(builds, execute(recipe.run, folder, seconds) if recipe.run else None)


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
            raise HarnessError(
                f"there is no {verifier}; build Backstop, or pass --no-verify"
            )
        self._programs = programs
        self._clang = clang
        self._driver = driver
        self._verifier = verifier
        self._verifier_digest = file_digest(verifier) if verifier else ""
        self._work = work
        self._locks: dict[Program | Path, threading.RLock] = {}
        self._references: dict[Program, _Trial] = {}
        self._fixed: dict[Path, Finished] = {}

    def recall(self, pair: Pair) -> Result | None:
        """Returns a stored result, unless the toolchain or the verifier has changed."""
        result = self._load(pair)
        return result if result and not self._needs_verifying(pair, result) else None

    def forget(self, pair: Pair) -> None:
        (self._work / pair.folder / "result.json").unlink(missing_ok=True)

    def decide(self, pair: Pair) -> Result:
        folder = self._work / pair.folder
        folder.mkdir(parents=True, exist_ok=True)
        recipe = self._recipe(pair.program, folder / "protected")
        result = self._load(pair)
        if not result or not all(step.output.exists() for step in recipe.steps):
            self.forget(pair)
            result = Result(*self._compare(pair, recipe), self._driver.identity)
        if self._needs_verifying(pair, result):
            result = self._verify(result, recipe)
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

    def _verify(self, result: Result, recipe: Recipe) -> Result:
        assert self._verifier
        checks = [
            execute([self._verifier, step.output], step.output.parent, _TOOL_SECONDS)
            for step in recipe.steps
        ]
        log = "".join(str(done) for done in checks if done.status)
        outcome = Outcome.REJECTED if log else Outcome.AGREES
        return Result(outcome, log, result.toolchain, self._verifier_digest)

    def _compare(self, pair: Pair, recipe: Recipe) -> tuple[Outcome, str]:
        reference = self._reference(pair.program)
        if reference.output is None:
            return Outcome.SKIPPED, str(reference)
        folder = self._work / pair.folder
        flags = shlex.split(pair.configuration.plain)
        protection = shlex.split(pair.configuration.protection)
        protected = _try(
            self._driver, protection + flags, recipe, folder, _PROTECTED_SECONDS
        )
        if protected.output == reference.output:
            return Outcome.AGREES, ""
        if _is_refusal(protected.builds[-1]):
            return Outcome.REFUSED, str(protected)
        plain = self._try_plain(pair.program, flags, folder)
        if plain.output != reference.output:
            return Outcome.SKIPPED, str(plain)
        if not protected.built:
            return Outcome.BUILD_FAILS, str(protected)
        return Outcome.DIFFERS, f"{plain}{protected}"

    def _recipe(self, program: Program, binary: Path) -> Recipe:
        # The first call for a program writes its sources.
        with self._lock(program):
            return self._programs.recipe(program, self._work, binary)

    def _reference(self, program: Program) -> _Trial:
        with self._lock(program):
            if program not in self._references:
                flags = [SUITES[program.suite].level]
                folder = self._work / program.folder
                self._references[program] = self._try_plain(program, flags, folder)
            return self._references[program]

    def _try_plain(self, program: Program, flags: list[str], folder: Path) -> _Trial:
        recipe = self._recipe(program, folder / "plain")
        for step in recipe.fixed:
            with self._lock(step.output):
                if step.output not in self._fixed:
                    self._fixed[step.output] = _build(self._clang, [], step)
            if self._fixed[step.output].status:
                return _Trial([self._fixed[step.output]])
        return _try(self._clang, flags, recipe, folder, _PLAIN_SECONDS)

    def _lock(self, key: Program | Path) -> contextlib.AbstractContextManager[bool]:
        return self._locks.setdefault(key, threading.RLock())
