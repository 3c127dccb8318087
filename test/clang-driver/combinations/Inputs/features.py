"""The rows and columns of the table, and how each shows that it is at work."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Feature:
    name: str
    flags: str
    # A bug of program.cpp's, and a pattern for what the program then prints.
    bug: str = ""
    outcome: str = ""
    # For an option, the mechanism that it belongs to.
    parent: str = ""

    @property
    def family(self) -> str:
        return self.parent or self.name


def named(name: str, bug: str = "", outcome: str = "", more: str = "") -> Feature:
    return Feature(name, f"-fsanitize={name} {more}", bug, outcome)


def option(of: Feature, flag: str, bug: str = "", outcome: str = "") -> Feature:
    flags = f"{of.flags} -fsanitize-{of.name}-{flag}"
    name = flag.split("=")[-1]
    return Feature(name, flags, bug or of.bug, outcome or of.outcome, of.name)


SEED = "-fsanitize-diversify-seed=1"
SHADOW = named("shadowstack", "overwriteReturnAddress", "return-address-mismatch")
SPLIT = named("splitstack", "overwriteReturnAddress", "FINE")
XOM = named("xom", "readCode", "code-read")
DIVERSIFY = named("diversify", "guessOrder", "FINE", SEED)

MECHANISMS = [
    SHADOW,
    option(SHADOW, "layout=traditional"),
    option(SHADOW, "return=jump"),
    option(SHADOW, "save=call-site"),
    SPLIT,
    option(SPLIT, "isolate", "overwriteReturnStack", "return-stack-access"),
    option(SPLIT, "isolate=writes", "overwriteReturnStack", "return-stack-access"),
    XOM,
    option(XOM, "enforce=checks"),
    DIVERSIFY,
    option(DIVERSIFY, "returns=xor", "leakReturnAddresses"),
    option(DIVERSIFY, "returns=decoy", "leakReturnAddresses"),
    named("hide-code-pointers", "followPointers", "FINE", SEED),
    named("freeguard", "overflowHeap", "Backstop: heap-buffer-overflow"),
    named("oscar", "useAfterFree", "Backstop: heap-use-after-free"),
]

UNDEFINED = named("undefined", "overflowInteger", "signed integer overflow")
CFI = "-flto -fuse-ld=lld -fvisibility=hidden -fno-sanitize-trap=cfi"
ABI_LIST = Path(__file__).with_name("dataflow-abi.txt")

SANITIZERS = [
    UNDEFINED,
    Feature(
        "undefined without function",
        f"{UNDEFINED.flags} -fno-sanitize=function",
        UNDEFINED.bug,
        UNDEFINED.outcome,
    ),
    named("cfi", "callWrongType", "control flow integrity check", CFI),
    named("kcfi", "callWrongType", "SIGILL"),
    named("safe-stack", "mixStacks", "FINE"),
    # It does nothing on x86-64.
    named("shadow-call-stack"),
    # The program does nothing until this finds the right input.
    named("fuzzer", more="-DFUZZED"),
    named("scudo", "deleteWrongSize", "Scudo ERROR: invalid sized delete"),
    named("realtime", "block", "RealtimeSanitizer: unsafe-library-call"),
    named("address", "useAfterFree", "AddressSanitizer: heap-use-after-free"),
    named("leak", "leakMemory", "LeakSanitizer: detected memory leaks"),
    named("memory", "useUninitialised", "MemorySanitizer: use-of-uninitialized"),
    named("thread", "race", "ThreadSanitizer: data race"),
    named("type", "punType", "TypeSanitizer: type-aliasing-violation"),
    named("numerical", "cancel", "NumericalStabilitySanitizer: inconsistent"),
    named("dataflow", "loseTrack", "FINE", f"'-fsanitize-ignorelist={ABI_LIST}'"),
    # These cannot run the program even by themselves.
    named("hwaddress"),
    named("kernel-address"),
    named("kernel-hwaddress"),
    named("kernel-memory"),
]
