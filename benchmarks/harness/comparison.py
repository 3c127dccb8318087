"""One comparison from start to finish: build, link, run in rounds, collect.

A round runs one program once under every flag set, in random order, so that the
runs which are compared share whatever the machine was doing at the time.
"""

import dataclasses
import functools
import os
import random
import time
from collections.abc import Callable
from pathlib import Path

from .building import Build, Command
from .flagsets import CONTROL, FlagSet
from .journal import Journal
from .linking import code_bytes, fixed_code_bytes, layout_path, link_layouts
from .results import Samples
from .running import Launcher, Workload
from .sources import Sources
from .suite import Program
from .support import BenchmarkError, digest, file_digest, in_parallel, progress
from .toolchain import Toolchain


@dataclasses.dataclass(frozen=True)
class Settings:
    rounds: int
    layouts: int
    compile_rounds: int
    cpu: int


@dataclasses.dataclass(frozen=True)
class _Round:
    program: str
    number: int
    metrics: tuple[str, ...]
    flag_sets: list[FlagSet]
    measure: Callable[[FlagSet], list[float]]  # One reading for each metric.

    @property
    def name(self) -> str:
        return f"{self.program} {self.metrics[0]} round {self.number + 1}"


class Comparison:
    def __init__(
        self,
        programs: list[Program],
        flag_sets: list[FlagSet],
        settings: Settings,
        sources: Sources,
        toolchain: Toolchain,
        cache: Path,
    ) -> None:
        self._programs = programs
        self._flag_sets = flag_sets
        self._settings = settings
        self._clang = toolchain.clang
        self._cache = cache
        self.work = cache / "work"
        compilers = {s: toolchain.compiler_for(s.flags) for s in flag_sets}
        self.tarballs = {p.name: sources.tarball(p.source) for p in programs}
        self.builds = {
            (p.name, s.name): Build(p, self.tarballs[p.name], s, compilers[s], cache)
            for p in programs
            for s in flag_sets
        }

    def _seeds(self, flag_set: FlagSet) -> range:
        """The control has layouts of its own, so it shows their noise too."""
        first = 5001 if flag_set.name == CONTROL else 1
        return range(first, first + self._settings.layouts)

    def build(self, jobs: int) -> None:
        distinct = {build.key: build for build in reversed(self.builds.values())}
        missing = [b for b in self.builds.values() if b is distinct[b.key]]
        missing = [build for build in missing if not build.is_cached]
        progress(f"{len(distinct) - len(missing)} of {len(distinct)} builds are cached")
        # A second build fills the cores while the first one configures or links.
        in_parallel(
            (
                functools.partial(build.make, jobs, f"[{number}/{len(missing)}]")
                for number, build in enumerate(missing, 1)
            ),
            min(jobs, 2 + jobs // 8),
        )
        progress(f"linking each build in {self._settings.layouts} layouts")
        builds = sorted(self.builds.values(), key=lambda build: build.flag_set.name)
        in_parallel(
            (
                functools.partial(link_layouts, b, self._seeds(b.flag_set))
                for b in builds
            ),
            jobs,
        )

    def measure(self, fresh: bool) -> tuple[Samples, Journal]:
        """The caller discards the journal once the results are safe."""
        self.work.mkdir(exist_ok=True)
        launcher = Launcher(self._clang, self.work, self._settings.cpu)
        # The harness and the clients of servers stay off the measured CPU.
        allowed = os.sched_getaffinity(0)
        os.sched_setaffinity(0, allowed - {self._settings.cpu} or allowed)

        workloads = [self._prepare(program, launcher) for program in self._programs]
        rounds = [
            _Round(
                workload.program.name,
                number,
                ("time", "memory"),
                self._flag_sets,
                functools.partial(self._run, workload, number),
            )
            for number in range(self._settings.rounds)
            for workload in workloads
        ]
        rounds += self._compile_rounds(launcher)
        journal = self._open_journal(workloads)
        if fresh:
            journal.discard()
        samples = self._code_sizes()
        _take_rounds(rounds, journal, samples)
        return samples, journal

    def _prepare(self, program: Program, launcher: Launcher) -> Workload:
        progress(f"preparing {program.name}")
        workload = Workload(program, self.work / "inputs" / program.name, launcher)
        plain = self.builds[program.name, "plain"]
        workload.run(plain.executable, plain.flag_set)
        return workload

    def _open_journal(self, workloads: list[Workload]) -> Journal:
        key = digest(
            [(names, build.key) for names, build in self.builds.items()],
            [[file_digest(path) for path in s.preloads] for s in self._flag_sets],
            [(w.key, w.program.compile_sample) for w in workloads],
            self._settings.layouts,
            self._settings.cpu,
        )
        return Journal(self._cache / "journals" / f"{key}.jsonl")

    def _run(self, workload: Workload, number: int, flag_set: FlagSet) -> list[float]:
        build = self.builds[workload.program.name, flag_set.name]
        seed = self._seeds(flag_set)[number % self._settings.layouts]
        usage = workload.run(layout_path(build, seed), flag_set)
        return [usage.seconds, usage.peak_bytes]

    def _compile_rounds(self, launcher: Launcher) -> list[_Round]:
        # Under LTO a compile stops short of code generation, so it says nothing.
        flag_sets = [s for s in self._flag_sets if not s.uses_lto]

        def replay(commands: dict[str, list[Command]], flags: FlagSet) -> list[float]:
            seconds = 0.0
            for command in commands[flags.name]:
                words = command.writing_to(self.work / "sample.o")
                process = launcher.start(words, command.directory)
                seconds += launcher.finish(
                    process, f"{words[0]} ({flags.name})"
                ).seconds
            return [seconds]

        rounds = []
        for program in self._programs:
            if program.compile_sample and self._settings.compile_rounds:
                commands = {
                    s.name: _sample_commands(self.builds[program.name, s.name])
                    for s in flag_sets
                }
                measure = functools.partial(replay, commands)
                rounds += [
                    _Round(program.name, number, ("compile",), flag_sets, measure)
                    for number in range(self._settings.compile_rounds)
                ]
        return sorted(rounds, key=lambda entry: entry.number)

    def _code_sizes(self) -> Samples:
        samples: Samples = {"code": {}, "code_with_runtime": {}}
        fixed: dict[str, int] = {}
        for (program, name), build in self.builds.items():
            if name not in fixed:
                fixed[name] = fixed_code_bytes(build, self.work)
            size = code_bytes(build.executable)
            samples["code"].setdefault(program, {})[name] = [max(size - fixed[name], 1)]
            samples["code_with_runtime"].setdefault(program, {})[name] = [size]
        return samples


def _sample_commands(build: Build) -> list[Command]:
    compiles = [command for command in build.commands() if "-c" in command.arguments]
    sample = []
    for name in build.program.compile_sample:
        found = [c for c in compiles if name in map(os.path.basename, c.arguments)]
        if not found:
            raise BenchmarkError(
                f"{build.program.name}: its build never compiles '{name}' with -c"
            )
        sample.append(found[0])
    return sample


def _take_rounds(rounds: list[_Round], journal: Journal, samples: Samples) -> None:
    pending = [entry for entry in rounds if entry.name not in journal.rounds]
    if len(pending) < len(rounds):
        progress(
            f"resuming: {len(rounds) - len(pending)} of {len(rounds)} rounds are done"
        )
    start = time.monotonic()
    for done, entry in enumerate(pending, 1):
        order = list(entry.flag_sets)
        random.Random(entry.name).shuffle(order)
        journal.add(entry.name, {s.name: entry.measure(s) for s in order})
        left = (time.monotonic() - start) / done * (len(pending) - done)
        progress(f"[{done}/{len(pending)}] {entry.name}, about {left:.0f} s left")

    for entry in rounds:
        for flag_set in entry.flag_sets:
            readings = journal.rounds[entry.name][flag_set.name]
            for metric, value in zip(entry.metrics, readings, strict=True):
                by_set = samples.setdefault(metric, {}).setdefault(entry.program, {})
                by_set.setdefault(flag_set.name, []).append(value)
