"""The things being compared: compiler flags, preloaded libraries and settings."""

import dataclasses
import itertools
import re
import shlex
from collections.abc import Callable, Sequence
from pathlib import Path

from harness.common.errors import HarnessError, suggestion

from .suite import Program

# Every build gets these, ahead of its own flags. The last two let a program be
# linked again with its functions in another order.
COMMON_FLAGS = ("-O2", "-Qunused-arguments", "-ffunction-sections", "-fuse-ld=lld")

_OPTIONS = {
    "traditional": "-fsanitize-shadowstack-layout=traditional",
    "overwrite": "-fsanitize-shadowstack-epilogue=overwrite",
    "zero": "-fsanitize-shadowstack-zero",
    "jump": "-fsanitize-shadowstack-return=jump",
    "call-site": "-fsanitize-shadowstack-save=call-site",
}
# These are the shadow stack's variants that Dang measures, followed by saving at
# the call site, which he describes but does not measure.
_VARIANTS = (
    "traditional",
    "traditional+jump",
    "jump",
    "overwrite+zero",
    "overwrite+zero+jump",
    "overwrite",
    "overwrite+jump",
    "call-site",
)

# benchmarks/checks.py adds up the remarks that -Rpass= asks for.
_XOM_CHECKS = "-fsanitize=xom -fsanitize-xom-enforce=checks -Rpass=xom"
_SPLIT = "-fsanitize=splitstack -Rpass=splitstack"
_ISOLATED = f"{_SPLIT} -fsanitize-splitstack-isolate"
_TOGGLES = f"{_SPLIT} -Xclang -mllvm -Xclang -backstop-splitstack-toggles="
_SHUFFLED = "-fsanitize=diversify -fsanitize-diversify-seed=1 -Rpass=diversify"
_RETURNS = f"{_SHUFFLED} -fsanitize-diversify-returns="
_OSCAR = "LD_PRELOAD=oscar BACKSTOP_OPTIONS="

# Without a file's name, this asks the harness to make the profile.
_PROFILE = "-fprofile-use"
_PEERS = {
    "stack-protector-strong": "-fstack-protector-strong",
    "stack-protector-all": "-fstack-protector-all",
    "safe-stack": "-fsanitize=safe-stack",
}

BUILT_IN = {
    "plain": "",
    "plain-lto": "-flto",
    "plain-thinlto": "-flto=thin",
    "plain-pgo": _PROFILE,
    "plain-lto-pgo": f"-flto {_PROFILE}",
    "plain-thinlto-pgo": f"-flto=thin {_PROFILE}",
    "shadowstack": "-fsanitize=shadowstack",
    "shadowstack-no-elide": "-fsanitize=shadowstack -fno-sanitize-shadowstack-elide",
    "shadowstack-lto": "-fsanitize=shadowstack -flto",
    "shadowstack-lto-pgo": f"-fsanitize=shadowstack -flto {_PROFILE}",
    **_PEERS,
    **{f"{name}-lto-pgo": f"{flag} -flto {_PROFILE}" for name, flag in _PEERS.items()},
    "xom": "-fsanitize=xom",
    "xom-checks": _XOM_CHECKS,
    "xom-pkeys": "-fsanitize=xom -fsanitize-xom-enforce=pkeys",
    "xom+shadowstack": "-fsanitize=xom,shadowstack",
    "splitstack": _SPLIT,
    "splitstack-isolated": _ISOLATED,
    "splitstack-writes": f"{_ISOLATED}=writes",
    "splitstack-isolated+xom": f"{_ISOLATED} -fsanitize=xom",
    "splitstack-placed": f"{_TOGGLES}placed",
    "splitstack-conservative": f"{_TOGGLES}conservative",
    "diversify": _SHUFFLED,
    "diversify-functions": f"{_SHUFFLED} -fsanitize-diversify-entropy=0",
    "diversify-xor": f"{_RETURNS}xor",
    "diversify-decoy": f"{_RETURNS}decoy",
    "diversify-xor+checks": f"{_RETURNS}xor {_XOM_CHECKS}",
    "diversify-xor+pkeys": f"{_RETURNS}xor -fsanitize=xom -fsanitize-xom-enforce=pkeys",
    "hidden+isolated": f"{_ISOLATED} -fsanitize=hide-code-pointers -fsanitize-diversify-seed=2",
    "freeguard": "LD_PRELOAD=freeguard",
    "freeguard-sweep": "LD_PRELOAD=freeguard BACKSTOP_OPTIONS=freeguard_sweep=1",
    "scudo": "LD_PRELOAD=scudo",
    "mimalloc-secure": "LD_PRELOAD=mimalloc-secure",
    "oscar": "LD_PRELOAD=oscar",
    "oscar-paper": f"{_OSCAR}oscar_backend=remap",
    "oscar-batched": f"{_OSCAR}oscar_mode=batched",
    "oscar++": f"{_OSCAR}oscar_mode=shared",
    "asan": "-fsanitize=address ASAN_OPTIONS=detect_leaks=0",
    **{f"xom-{level}": f"{_XOM_CHECKS} -fsanitize-xom-opt={level}" for level in "012"},
    **{
        name: " ".join(
            ["-fsanitize=shadowstack", *map(_OPTIONS.__getitem__, name.split("+"))]
        )
        for name in _VARIANTS
    },
}
GROUPS = {
    "peers": tuple(_PEERS),
    "peers-lto-pgo": tuple(f"{name}-lto-pgo" for name in _PEERS),
    "variants": ("shadowstack", *_VARIANTS),
    "xom-levels": ("xom-0", "xom-1", "xom-2", "xom-checks"),
    "toggles": ("splitstack-conservative", "splitstack-placed", "splitstack"),
    "allocators": ("freeguard", "freeguard-sweep", "scudo", "mimalloc-secure"),
    "oscar-modes": ("oscar", "oscar-batched", "oscar++", "oscar-paper"),
}
# The control is a second plain build. Its ratio to the first shows the noise.
CONTROL = "control"

# A word that sets an environment variable.
SETTING = re.compile(r"[A-Z_][A-Z0-9_]*=")
_LINKS_ALLOCATOR = re.compile(r"-fsanitize=(.*,)?(address|freeguard|oscar|scudo)(,|$)")

_LTO_BASELINES = {
    "-flto": "plain-lto",
    "-flto=full": "plain-lto",
    "-flto=auto": "plain-lto",
    "-flto=thin": "plain-thinlto",
    "-fno-lto": "plain",
}


@dataclasses.dataclass(frozen=True)
class FlagSet:
    name: str
    flags: tuple[str, ...] = ()
    preloads: tuple[Path, ...] = ()
    settings: tuple[str, ...] = ()

    @property
    def environment(self) -> list[str]:
        """The NAME=VALUE words that a run gets."""
        libraries = ":".join(map(str, self.preloads))
        return [*self.settings, *([f"LD_PRELOAD={libraries}"] if libraries else [])]

    @property
    def is_allocator(self) -> bool:
        return bool(self.preloads) or any(map(_LINKS_ALLOCATOR.match, self.flags))

    def covers(self, program: Program) -> bool:
        """An installed program cannot be compiled with other flags."""
        return not (program.installed and self.flags)

    @property
    def needs_training(self) -> bool:
        return _PROFILE in self.flags

    @property
    def flags_without_profile(self) -> tuple[str, ...]:
        return tuple(flag for flag in self.flags if flag != _PROFILE)

    @property
    def _lto_baseline(self) -> str:
        kinds = [_LTO_BASELINES[flag] for flag in self.flags if flag in _LTO_BASELINES]
        return kinds[-1] if kinds else "plain"

    @property
    def baseline(self) -> str:
        """The name of the plain flag set with the same kind of LTO and training."""
        return self._lto_baseline + ("-pgo" if self.needs_training else "")

    @property
    def uses_lto(self) -> bool:
        return self._lto_baseline != "plain"


def _parse(text: str, locate: Callable[[str], Path]) -> FlagSet:
    name, custom, definition = text.partition("=")
    if not re.fullmatch(r"\w[\w.+-]*", name):
        raise HarnessError(f"'{text}' is not a flag set; write NAME=FLAGS")
    if not custom:
        if name not in BUILT_IN:
            raise HarnessError(
                f"unknown flag set '{name}'; {suggestion(name, [*BUILT_IN, *GROUPS])}"
            )
        definition = BUILT_IN[name]
    elif name in BUILT_IN or name == CONTROL:
        raise HarnessError(f"the name '{name}' is taken by a built-in flag set")
    try:
        words = shlex.split(definition)
    except ValueError as error:
        raise HarnessError(f"flag set '{name}': {error}") from error

    flags: list[str] = []
    preloads: list[Path] = []
    settings: list[str] = []
    for previous, word in itertools.pairwise(["", *words]):
        if word.startswith("LD_PRELOAD="):
            preloads += map(locate, word.partition("=")[2].split(":"))
        elif SETTING.match(word) and previous != "-D":
            settings.append(word)
        else:
            flags.append(word)
    for library in preloads:
        if not library.is_file():
            raise HarnessError(f"flag set '{name}': no such library: {library}")
    libraries = tuple(path.resolve() for path in preloads)
    return FlagSet(name, tuple(flags), libraries, tuple(settings))


def parse_flag_sets(
    texts: Sequence[str], locate: Callable[[str], Path]
) -> list[FlagSet]:
    """Returns plain, the control, and then each requested set after its baseline.

    `locate` turns what LD_PRELOAD names into a library's path.
    """
    sets = {"plain": FlagSet("plain"), CONTROL: FlagSet(CONTROL)}
    for text in texts:
        for member in GROUPS.get(text, [text]):
            new = _parse(member, locate)
            sets.setdefault(new.baseline, _parse(new.baseline, locate))
            if sets.setdefault(new.name, new) != new:
                raise HarnessError(f"flag set '{new.name}' is defined twice")
    return list(sets.values())
