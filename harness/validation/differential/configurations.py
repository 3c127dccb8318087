"""Draws the flags that a program is built with.

The conflicts are written here from the manual, and not asked of the driver, so
that a driver which refuses too much is a fault like any other.
"""

import ctypes
import dataclasses
import functools
import random
import shlex
from collections.abc import Iterable
from pathlib import Path

# A choice maps alternative flags to their weights, and one alternative is drawn.
# The empty string stands for passing no flag.
Choice = dict[str, float]


def _sometimes(flags: str, odds: float = 0.1) -> Choice:
    return {"": 1 - odds, flags: odds}


def _response(mechanism: str, *kinds: str) -> Choice:
    return {"": 4, **{f"-fsanitize-{kind}={mechanism}": 1 for kind in kinds}}


_SHADOW = "-fsanitize-shadowstack-"
_TOGGLES = "-Xclang -mllvm -Xclang -backstop-splitstack-toggles="
_ISOLATE = "-fsanitize-splitstack-isolate"
_CALL_SITE = f"{_SHADOW}save=call-site"
_JUMP = f"{_SHADOW}return=jump"
_CHECKS = "-fsanitize-xom-enforce=checks"
_KEYS = "-fsanitize-xom-enforce=pkeys"
_XOR = "-fsanitize-diversify-returns=xor"
_DECOY = "-fsanitize-diversify-returns=decoy"
_HIDE = "-fsanitize=hide-code-pointers"
_SWEEP = "-fsanitize-freeguard-sweep"
STATIC = ("-static -fno-pic", "-static-pie")
NO_PIC = "-fno-pic -no-pie"
NO_UNWIND_TABLES = "-fno-asynchronous-unwind-tables"
TRADITIONAL = f"{_SHADOW}layout=traditional"
ALLOCATORS = ("-fsanitize=freeguard", "-fsanitize=oscar")

MECHANISMS: list[Choice] = [
    {"": 3, "-fsanitize=shadowstack": 5, "-fsanitize=splitstack": 3},
    _sometimes("-fsanitize=xom", 0.45),
    _sometimes("-fsanitize=diversify", 0.45),
    _sometimes(_HIDE, 0.2),
    {"": 10, **dict.fromkeys(ALLOCATORS, 1)},
]
IMPLIED = {_HIDE: ["-fsanitize=xom", "-fsanitize=diversify"]}
VARIANTS: dict[str, list[Choice]] = {
    "-fsanitize=shadowstack": [
        _sometimes(TRADITIONAL, 0.4),
        _sometimes(f"{_SHADOW}epilogue=overwrite", 0.25),
        _sometimes(_JUMP, 0.35),
        _sometimes(_CALL_SITE, 0.5),
        _sometimes(f"{_SHADOW}zero", 0.3),
        _sometimes("-fno-sanitize-shadowstack-elide", 0.3),
        _response("shadowstack", "trap", "recover"),
    ],
    "-fsanitize=splitstack": [
        {"": 3, _ISOLATE: 2, f"{_ISOLATE}=writes": 2},
        {"": 6, f"{_TOGGLES}conservative": 1, f"{_TOGGLES}placed": 1},
        _response("splitstack", "trap", "recover"),
    ],
    "-fsanitize=xom": [
        {"": 5, _CHECKS: 5, _KEYS: 1},
        {"": 5, **{f"-fsanitize-xom-opt={level}": 1 for level in range(3)}},
        _response("xom", "trap", "recover"),
    ],
    "-fsanitize=diversify": [
        {"": 2, _XOR: 2, _DECOY: 3},
        {"": 4, **{f"-fsanitize-diversify-entropy={n}": 1 for n in (0, 8, 200)}},
        _response("diversify", "trap"),
    ],
    "-fsanitize=freeguard": [_sometimes(_SWEEP, 0.5)],
}
RUNTIME = _sometimes("-shared-libsan", 0.05)
LIBRARY_RUNTIME = _sometimes("-static-libsan", 0.2)

LEVELS: Choice = {"-O0": 3, "-Og": 1, "-O1": 2, "-O2": 4, "-O3": 3, "-Os": 2, "-Oz": 2}
LINKS: Choice = {"": 4, "-fuse-ld=lld": 2}
LTO: Choice = {"-flto": 1, "-flto=thin": 1}
CODE_GENERATION: list[Choice] = [
    {"": 10, NO_PIC: 4, "-fPIC": 4, **dict.fromkeys(STATIC, 0.5)},
    {"": 4, "-march=x86-64-v3": 1, "-march=x86-64-v4": 1},
    {"": 18, "-mcmodel=medium": 1, "-mcmodel=large": 1},
    # Small programs are otherwise inlined into main, and have no calls left to protect.
    _sometimes("-fno-inline", 0.5),
    _sometimes("-g", 0.2),
    _sometimes("-fno-omit-frame-pointer", 0.2),
    _sometimes("-fcf-protection"),
    _sometimes("-fstack-protector-strong"),
    _sometimes("-fstack-clash-protection"),
    _sometimes("-fexceptions"),
    _sometimes("-fno-plt"),
    _sometimes("-ffunction-sections -Wl,--gc-sections"),
    _sometimes("-mstackrealign", 0.05),
    _sometimes("-mno-red-zone", 0.05),
    _sometimes("-fzero-call-used-regs=all", 0.05),
    _sometimes(NO_UNWIND_TABLES, 0.05),
]

CONFLICTS = [
    {f"{_SHADOW}zero", TRADITIONAL},
    {f"{_SHADOW}epilogue=overwrite", "-fsanitize-recover=shadowstack"},
    {_HIDE, _CALL_SITE},
    {_XOR, _CALL_SITE},
    {_XOR, _JUMP},
    {_XOR, "-fsanitize=splitstack"},
    {_DECOY, "-fsanitize=splitstack"},
    {_DECOY, "-fsanitize=shadowstack"},
    *({"-shared-libsan", link} for link in STATIC),
    # The driver takes these, but the copy of the toolchain lacks their libraries.
    *({"-shared-libsan", allocator} for allocator in ALLOCATORS),
]


@dataclasses.dataclass(frozen=True)
class Configuration:
    plain: str  # The flags of both the plain and the protected build.
    protection: str  # The flags that only the protected build gets.

    def changes_code(self) -> bool:
        """An allocator alone leaves nothing for the verifier to check."""
        return not set(shlex.split(self.protection)) <= {
            *ALLOCATORS,
            _SWEEP,
            *RUNTIME,
            *LIBRARY_RUNTIME,
        }


@dataclasses.dataclass(frozen=True)
class Bias:
    """How a program's configurations differ from the usual ones."""

    # These replace the weights of alternatives. Zero rules one out.
    weights: Choice = dataclasses.field(default_factory=dict)
    library: bool = False  # Whether a shared library is protected.


@functools.cache
def unavailable() -> frozenset[str]:
    """The alternatives whose programs this machine cannot run."""
    cpu = set(Path("/proc/cpuinfo").read_text().split())
    works = {
        _KEYS: ctypes.CDLL(None).pkey_alloc(0, 0) >= 0,
        "-march=x86-64-v3": {"avx2", "bmi2", "fma"} <= cpu,
        "-march=x86-64-v4": {"avx512bw", "avx512dq", "avx512vl"} <= cpu,
    }
    return frozenset(flags for flags, there in works.items() if not there)


def alternatives() -> list[str]:
    """Lists all the flags that `draw` can choose on this machine."""
    variants = [choice for choices in VARIANTS.values() for choice in choices]
    choices = [*MECHANISMS, *variants, RUNTIME, LIBRARY_RUNTIME]
    choices += [LEVELS, LINKS, LTO, *CODE_GENERATION]
    return [f for choice in choices for f in choice if f and f not in unavailable()]


def has(configuration: Configuration, flags: str) -> bool:
    words = shlex.split(f"{configuration.plain} {configuration.protection}")
    return set(flags.split()) <= set(words)


def _pick(rng: random.Random, choices: Iterable[Choice], bias: Bias) -> list[str]:
    drawn = (
        rng.choices(list(each), [bias.weights.get(f, w) for f, w in each.items()])[0]
        for each in choices
    )
    return [flags for flags in drawn if flags and flags not in unavailable()]


def _accepted(chosen: set[str]) -> bool:
    if {_CALL_SITE, "-fsanitize=xom"} <= chosen and _CHECKS not in chosen:
        return False
    return not any(conflict <= chosen for conflict in CONFLICTS)


def draw(rng: random.Random, lto: bool, bias: Bias) -> Configuration:
    links = (LINKS | LTO) if lto else LINKS
    plain = _pick(rng, [LEVELS, links, *CODE_GENERATION], bias)
    # After a conflict only the variants are drawn again, so that a mechanism with
    # many conflicts is not tested less often.
    while not (named := _pick(rng, MECHANISMS, bias)):
        pass
    implied = [other for flag in named for other in IMPLIED.get(flag, [])]
    enabled = list(dict.fromkeys(named + implied))
    choices = [choice for flag in enabled for choice in VARIANTS.get(flag, [])]
    choices.append(LIBRARY_RUNTIME if bias.library else RUNTIME)
    while True:
        variants = _pick(rng, choices, bias)
        if _accepted({*plain, *enabled, *variants}):
            break
    if "-fsanitize=diversify" in enabled:
        variants.append(f"-fsanitize-diversify-seed={rng.getrandbits(32)}")
    return Configuration(" ".join(plain), " ".join(named + variants))
