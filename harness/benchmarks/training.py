"""Makes a profile by running an instrumented build on the program's workload."""

import tempfile
import threading
from pathlib import Path

from harness.common.errors import HarnessError
from harness.common.processes import capture

from .flagsets import FlagSet
from .running import Launcher
from .suite import Program
from .workload import Workload


class Training:
    def __init__(
        self, program: Program, clang: str, cpus: list[int], cache: Path
    ) -> None:
        self._program = program
        self._clang = clang
        self._lock = threading.Lock()
        cache.mkdir(parents=True, exist_ok=True)
        self._scratch = tempfile.TemporaryDirectory(prefix="training-", dir=cache)
        folder = Path(self._scratch.name)
        launcher = Launcher(clang, folder, cpus)
        self._workload = Workload(program, folder / "inputs", launcher)
        self.key = self._workload.key
        self.flags = ["-fprofile-generate"]
        self._pattern = "%m.profraw"
        if program.client:
            # A server is killed, so its counters must be in the file as it runs.
            # Profiles of values are written only at exit, and the file cannot be
            # read if it announces them.
            self.flags += ["-fprofile-continuous", "-mllvm", "-disable-vp"]
            self._pattern = "%c" + self._pattern

    def close(self) -> None:
        self._scratch.cleanup()

    def write_profile(self, executable: Path, flag_set: FlagSet, profile: Path) -> None:
        raw = profile.with_suffix(".raw")
        setting = f"LLVM_PROFILE_FILE={raw / self._pattern}"
        instrumented = FlagSet(
            f"{flag_set.name}, instrumented",
            preloads=flag_set.preloads,
            settings=(*flag_set.settings, setting),
        )
        with self._lock:
            self._workload.run(executable, instrumented)
        parts = [path for path in raw.glob("*.profraw") if path.stat().st_size]
        if not parts:
            raise HarnessError(
                f"{self._program.name} ({instrumented.name}) wrote no profile; it "
                "must be linked with $CC or $CXX, and must not end through _exit()"
            )
        tool = capture([self._clang, "-print-prog-name=llvm-profdata"]).strip()
        capture([tool, "merge", *parts, "-o", profile])
