# SPDX-License-Identifier: GPL-2.0
"""A built kernel, and the virtual machine that runs it."""

import re
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

# One thread runs the processors in turn. With a thread for each, QEMU 7.2 can run
# a breakpoint that the kernel has already patched away, and even plain Linux dies.
QEMU = (
    "qemu-system-x86_64 -accel tcg,thread=single -cpu max -m 512 -nic none "
    "-display none -monitor none -serial stdio -no-reboot"
).split()
# Without ACPI, Linux sees a second processor only in a second socket.
TWO_CPUS = ["-smp", "2,sockets=2"]
TROUBLE = re.compile(
    r"BUG:|WARNING:|Oops|Kernel panic|backstop: .*violation|detected stall|CFI failure"
)


@dataclass(frozen=True)
class Log:
    """What one boot has printed."""

    text: str

    def has(self, *patterns: str) -> bool:
        """Whether the regular expressions match in this order."""
        rest = self.text
        for pattern in patterns:
            found = re.search(pattern, rest)
            if not found:
                return False
            rest = rest[found.end() :]
        return True

    def passed(self, step: str) -> bool:
        return f"guest: step '{step}' ended with 0\n" in self.text

    def of(self, step: str) -> "Log":
        """The part that was printed during the step, if that has ended."""
        before, ended, _ = self.text.partition(f"guest: step '{step}' ended")
        return Log(before.rpartition("guest: step '")[2] if ended else "")

    def finished(self) -> bool:
        return "guest: all steps have ended" in self.text

    def is_clean(self) -> bool:
        return self.finished() and not TROUBLE.search(self.text)


@dataclass(frozen=True)
class Kernel:
    build: Path
    protected: bool

    def has_option(self, name: str) -> bool:
        return f"\nCONFIG_{name}=y\n" in (self.build / ".config").read_text()

    def has(self, defence: str) -> bool:
        return self.has_option(f"BACKSTOP_{defence.upper()}")

    def symbols(self, file: str = "vmlinux") -> dict[str, int]:
        """The addresses that a file of the build gives to its names."""
        command = ["llvm-nm-22", "--defined-only", str(self.build / file)]
        rows = map(str.split, subprocess.check_output(command, text=True).splitlines())
        return {row[2]: int(row[0], 16) for row in rows}

    def boot(
        self,
        name: str,
        steps: Sequence[str],
        *,
        options: str = "",
        machine: Sequence[str] = TWO_CPUS,
        seconds: int = 600,
    ) -> Log:
        """Runs steps of guest/steps.sh, and keeps the log under the name."""
        path = self.build / "logs" / f"{name}.log"
        path.parent.mkdir(exist_ok=True)
        # The quotes make one argument, as the first process can have only 32.
        joined = ",".join(steps)
        # On a busy host the guest would take its timer for broken.
        options += " no_timer_check"
        command_line = (
            f'console=ttyS0 panic=-1 printk.devkmsg=on {options} -- "{joined}"'
        )
        command = [*QEMU, *machine, "-append", command_line]
        command += ["-kernel", str(self.build / "arch/x86/boot/bzImage")]
        command += ["-initrd", str(self.build / "initramfs.cpio")]
        with path.open("w") as output:
            try:
                subprocess.run(
                    command,
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=output,
                    timeout=seconds,
                    check=False,
                )
            except subprocess.TimeoutExpired:
                output.write(f"\nThe machine was stopped after {seconds} seconds.\n")
        return Log(path.read_text(errors="replace"))
