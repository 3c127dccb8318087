"""One comparison from start to finish: build, link, run in rounds, collect.

A round runs one program once under every flag set. The builds start together on
one CPU, so that the scheduler interleaves them every few milliseconds and they
share whatever else the machine is doing. They also share its caches, so a round
can instead run them in turn, in random order.
"""

import dataclasses
import functools
import os
from collections.abc import Iterator
from pathlib import Path

from harness.common.cache import digest, file_digest
from harness.common.errors import HarnessError
from harness.common.output import progress
from harness.common.processes import in_parallel
from harness.common.sources import Sources
from harness.common.toolchain import Toolchain

from .building import Build, Command
from .flagsets import CONTROL, FlagSet
from .installed import find_installed, installed_version
from .journal import Journal
from .linking import code_bytes, fixed_code_bytes, layout_path, link_layouts
from .origins import find_origin
from .results import Failures, Samples
from .rounds import PlannedRound, collect, in_turn, take_rounds
from .running import Launcher, RunError, Usage
from .suite import Program
from .training import Training
from .workload import Workload


@dataclasses.dataclass(frozen=True)
class Settings:
    rounds: int
    layouts: int
    compile_rounds: int
    memory_rounds: int
    cpu: int
    in_turn: bool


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
        compilers = {
            s: toolchain.compiler_for(s.flags_without_profile) for s in flag_sets
        }
        for flag_set in flag_sets:
            if not any(map(flag_set.covers, programs)):
                raise HarnessError(
                    f"flag set '{flag_set.name}' has compiler flags, and the chosen "
                    "programs are all installed ones"
                )
        self._cpus = _choose_cpus(programs, settings.cpu)
        self._installed = {p.name: find_installed(p) for p in programs if p.installed}
        built = [program for program in programs if not program.installed]
        self._origins = {p.name: find_origin(p, sources, cache) for p in built}
        self._trainings = {
            p.name: Training(p, self._clang, self._cpus, cache)
            for p in built
            if any(flag_set.needs_training for flag_set in flag_sets)
        }
        self.builds = {
            (p.name, s.name): Build(
                p,
                self._origins[p.name],
                s,
                compilers[s],
                cache,
                self._trainings[p.name] if s.needs_training else None,
            )
            for p in built
            for s in flag_sets
        }

    def versions(self) -> dict[str, str]:
        return {
            **{name: origin.version for name, origin in self._origins.items()},
            **{name: installed_version(path) for name, path in self._installed.items()},
        }

    def _seeds(self, flag_set: FlagSet) -> range:
        """Returns the seeds of a flag set's layouts.

        The control gets different seeds, so that it also shows the noise of layout.
        Preloaded allocators have none, since they run the plain build's own files.
        """
        is_rebuilt = any(each.flags for each in self._flag_sets)
        first = 5001 if flag_set.name == CONTROL and is_rebuilt else 1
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
        for training in self._trainings.values():
            training.close()
        progress(f"linking each build in {self._settings.layouts} layouts")
        seeds: dict[str, set[int]] = {key: set() for key in distinct}
        for build in self.builds.values():
            seeds[build.key].update(self._seeds(build.flag_set))
        in_parallel(
            (
                functools.partial(link_layouts, build, sorted(seeds[key]))
                for key, build in distinct.items()
            ),
            jobs,
        )

    def shell_commands(self) -> list[tuple[str, str, str]]:
        """Makes the inputs, and gives each program's command under each flag set."""
        launcher = self._launcher()
        commands = []
        for program in self._programs:
            workload = self._workload(program, launcher)
            for flag_set in filter(lambda s: s.name != CONTROL, self._sets(program)):
                executable = self._executable(program, flag_set)
                command = workload.shell_command(executable, flag_set)
                commands.append((program.name, flag_set.name, command))
        return commands

    def measure(self, fresh: bool) -> tuple[Samples, Failures, Journal]:
        """Runs every round. The caller saves the results and discards the journal."""
        launcher = self._launcher()
        # The harness and the clients of servers stay off the measured CPU.
        allowed = os.sched_getaffinity(0)
        os.sched_setaffinity(0, allowed - {self._settings.cpu} or allowed)

        workloads = [self._prepare(program, launcher) for program in self._programs]
        rounds = [
            self._round(workload, number, _timed_metrics(workload.program))
            for number in range(self._settings.rounds)
            for workload in workloads
        ]
        rounds += [
            self._round(workload, number, ("true_memory",))
            for number in range(self._settings.memory_rounds)
            for workload in workloads
        ]
        samples: Samples = {}
        if any(flag_set.flags for flag_set in self._flag_sets):
            rounds += self._compile_rounds(launcher)
            samples = self._code_sizes()
        journal = self._open_journal(workloads)
        if fresh:
            journal.discard()
        failures = take_rounds(rounds, journal)
        collect(rounds, journal, failures, samples)
        return samples, failures, journal

    def _sets(self, program: Program) -> list[FlagSet]:
        return [flag_set for flag_set in self._flag_sets if flag_set.covers(program)]

    def _launcher(self) -> Launcher:
        self.work.mkdir(exist_ok=True)
        return Launcher(self._clang, self.work, self._cpus)

    def _workload(self, program: Program, launcher: Launcher) -> Workload:
        progress(f"preparing {program.name}")
        return Workload(program, self.work / "inputs" / program.name, launcher)

    def _prepare(self, program: Program, launcher: Launcher) -> Workload:
        workload = self._workload(program, launcher)
        plain = self._flag_sets[0]
        # The second run shows an output that varies by itself.
        for _ in range(2):
            workload.run(self._executable(program, plain), plain)
        return workload

    def _open_journal(self, workloads: list[Workload]) -> Journal:
        key = digest(
            [(names, build.key) for names, build in self.builds.items()],
            [(name, file_digest(path)) for name, path in self._installed.items()],
            [(s.name, s.settings) for s in self._flag_sets],
            [[file_digest(path) for path in s.preloads] for s in self._flag_sets],
            [(w.key, w.program.compile_sample, w.program.cpus) for w in workloads],
            self._settings.layouts,
            self._settings.cpu,
            self._settings.in_turn,
        )
        return Journal(self._cache / "journals" / f"{key}.jsonl")

    def _executable(self, program: Program, flag_set: FlagSet, number: int = 0) -> Path:
        """Returns the executable that round `number` runs."""
        if program.installed:
            return self._installed[program.name]
        seed = self._seeds(flag_set)[number % self._settings.layouts]
        return layout_path(self.builds[program.name, flag_set.name], seed)

    def _round(
        self, workload: Workload, number: int, metrics: tuple[str, ...]
    ) -> PlannedRound:
        program = workload.program
        flag_sets = self._sets(program)
        executables = {s: self._executable(program, s, number) for s in flag_sets}
        sampled = "true_memory" in metrics

        def alone(flag_set: FlagSet) -> list[float]:
            usage = workload.run(executables[flag_set], flag_set, sampled)
            return _readings(usage, metrics)

        def together(
            order: list[FlagSet],
        ) -> Iterator[tuple[FlagSet, list[float] | RunError]]:
            outcomes = workload.run_together({s: executables[s] for s in order})
            for flag_set, outcome in outcomes.items():
                if isinstance(outcome, RunError):
                    yield flag_set, outcome
                else:
                    yield flag_set, _readings(outcome, metrics)

        # True memory divides a shared page among the processes that map it.
        apart = self._settings.in_turn or program.must_run_alone or sampled
        measure = in_turn(alone) if apart else together
        return PlannedRound(program.name, number, metrics, flag_sets, measure)

    def _compile_rounds(self, launcher: Launcher) -> list[PlannedRound]:
        # Under LTO a compile stops short of code generation, so it is not timed.
        flag_sets = [s for s in self._flag_sets if not s.uses_lto]

        def replay(commands: dict[str, list[Command]], flags: FlagSet) -> list[float]:
            seconds = 0.0
            for command in commands[flags.name]:
                words = command.writing_to(self.work / "sample.o")
                run = launcher.start(words, command.directory)
                seconds += run.finish(f"{words[0]} ({flags.name})").seconds
            return [seconds]

        rounds = []
        for program in self._programs:
            if program.compile_sample and self._settings.compile_rounds:
                commands = {
                    s.name: _sample_commands(self.builds[program.name, s.name])
                    for s in flag_sets
                }
                measure = in_turn(functools.partial(replay, commands))
                rounds += [
                    PlannedRound(program.name, number, ("compile",), flag_sets, measure)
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


def _choose_cpus(programs: list[Program], first: int) -> list[int]:
    cpus = [first, *sorted(os.sched_getaffinity(0) - {first}, reverse=True)]
    for program in programs:
        if program.cpus > len(cpus):
            raise HarnessError(
                f"{program.name} needs {program.cpus} CPUs, and may use {len(cpus)}; "
                "leave it out with --programs"
            )
    return cpus


def _timed_metrics(program: Program) -> tuple[str, ...]:
    # CPU time does not show threads that sleep on each other's locks.
    return ("time", "memory", "elapsed") if program.cpus > 1 else ("time", "memory")


def _readings(usage: Usage, metrics: tuple[str, ...]) -> list[float]:
    readings = {
        "time": usage.seconds,
        "elapsed": usage.elapsed_seconds,
        "memory": usage.peak_bytes,
        "true_memory": usage.true_bytes,
    }
    return [readings[metric] for metric in metrics]


def _sample_commands(build: Build) -> list[Command]:
    compiles = [command for command in build.commands() if "-c" in command.arguments]
    sample = []
    for name in build.program.compile_sample:
        found = [c for c in compiles if name in map(os.path.basename, c.arguments)]
        if not found:
            raise HarnessError(
                f"{build.program.name}: its build never compiles '{name}' with -c"
            )
        sample.append(found[0])
    return sample
