"""Draws a whole program: its features, its two parts, and its `main`."""

import dataclasses
import enum
import functools
import random

from .graph import Effect, Function, Graph, Part
from .scenarios import Scenarios
from .statements import add_node, call_string_functions, catch, poll, throw

# Each feature names a suite, whose programs all have that feature. The number is the
# probability that a program of another suite has it too.
FEATURES = {"signals": 0.5, "threads": 0.3, "exceptions": 0.2, "libraries": 0.35}

# A safe function must be short, because storms single-step it.
_SAFE_CALLS = 6
_CALLS = 30
# This is for two signal frames with the largest vector state, and lazy binding.
_SIGNAL_FRAMES = 64 << 10


class Linkage(enum.Enum):
    """How the other part joins the main one, which is in the executable."""

    OBJECT = enum.auto()
    LINKED = enum.auto()
    LOADED = enum.auto()


class Hiding(enum.Enum):
    """How the executable hides its symbols."""

    NONE = enum.auto()
    VERSION_SCRIPT = enum.auto()
    EXCLUDE_LIBS = enum.auto()


@dataclasses.dataclass(frozen=True)
class Generated:
    main: Part
    other: Part
    linkage: Linkage
    hiding: Hiding
    # Whether the host is a shared library. Its calls of sigaction and
    # pthread_create then reach only the interposers that the executable exports.
    shared_host: bool
    sources: dict[str, str]  # The text of each part, by the name of its file.
    exceptions: bool
    unwinds: bool
    has_unprotected_local_stack: bool


def _draw_parts(
    rng: random.Random, linkage: Linkage, exceptions: bool
) -> tuple[Part, Part]:
    # To protect both parts doubles the cost of a pair.
    pairs = [(True, False), (False, True), (True, True)]
    protected = rng.choices(
        pairs, [5, 4, 1] if linkage is Linkage.OBJECT else [2, 7, 1]
    )[0]
    cxx = rng.choices(pairs, [1, 1, 3])[0] if exceptions else (False, False)
    return (
        Part("main", cxx[0], protected[0], linkage is not Linkage.LOADED),
        Part("other", cxx[1], protected[1], linkage is Linkage.OBJECT),
    )


def _add_nodes(graph: Graph, features: set[str]) -> list[Function]:
    """Returns the nodes that handlers may call."""
    rng = graph.rng
    absent = Effect.NONE if "threads" in features else Effect.POLLS
    # The verifier fails a module with no protected function, so each part gets one.
    parts = rng.sample(graph.parts, 2)
    forbidden = absent | Effect.UNSAFE
    safe = [add_node(graph, Function(part, forbidden, _SAFE_CALLS)) for part in parts]
    if "threads" in features:
        safe.append(
            add_node(graph, Function(graph.any_part(), forbidden, _SAFE_CALLS), poll)
        )
    if "signals" in features:
        # These leave protected code from frames of two more sizes.
        protected = [part for part in graph.parts if part.protected]
        for part in rng.choices(protected, k=2):
            function = Function(part, forbidden, _SAFE_CALLS)
            safe.append(add_node(graph, function, call_string_functions))
        graph.signal_room = _SIGNAL_FRAMES + 2 * max(node.stack for node in safe)

    cxx = [part for part in graph.parts if part.cxx]
    if cxx:
        add_node(graph, Function(rng.choice(cxx), absent, _SAFE_CALLS), throw)
    for _ in range(rng.randint(2, 3)):
        add_node(graph, Function(graph.any_part(), absent, _CALLS))
    for node in [n for n in graph.nodes if Effect.THROWS in n.effects and not n.called]:
        catcher = Function(rng.choice(cxx), absent | Effect.THROWS, _CALLS)
        add_node(graph, catcher, functools.partial(catch, callee=node))
    return safe


def _draw_main(graph: Graph, features: set[str], linkage: Linkage) -> str:
    rng = graph.rng
    scenarios = Scenarios(graph, _add_nodes(graph, features))
    plans = []
    if "signals" in features:
        plans += [("Storm", scenarios.storm()) for _ in range(rng.randint(2, 3))]
    if "threads" in features:
        count = rng.randint(1, 2)
        plans += [("ThreadGroup", scenarios.thread_group()) for _ in range(count)]
    rng.shuffle(plans)

    lines = ["attachMain(&HostServices);"]
    if linkage is Linkage.LOADED:
        lines += [f"parkThreads({rng.choice([0, 2, 6])});", "loadLibrary();"]
    else:
        graph.parts[0].declare("void attachOther(struct Services *Services);")
        lines += ["attachOther(&HostServices);"]
    for kind, plan in plans:
        name = graph.fresh("Plan")
        lines += [
            f"static const struct {kind} {name} = {plan};",
            f"run{kind}(&{name});",
        ]
        if linkage is Linkage.LOADED and graph.chance(0.25):
            lines += ["loadLibrary();"]
    lines += [
        f"printResults({graph.in_table(node)});"
        for node in graph.nodes
        if Effect.THROWS not in node.effects and (node.in_table or not node.called)
    ]
    return "\nint main(void) {\n" + "".join(f"  {line}\n" for line in lines) + "}\n"


@functools.cache
def generate(feature: str, seed: int) -> Generated:
    rng = random.Random(f"{feature} {seed}")
    features = {feature, *(f for f, odds in FEATURES.items() if rng.random() < odds)}
    linkage = Linkage.OBJECT
    if "libraries" in features:
        linkage = rng.choice([Linkage.LINKED, Linkage.LOADED])
    exceptions = "exceptions" in features
    main, other = _draw_parts(rng, linkage, exceptions)
    graph = Graph(rng, (main, other))
    entry = _draw_main(graph, features, linkage)
    hiding = rng.choices(list(Hiding), [3, 1, 1])[0]
    return Generated(
        main,
        other,
        linkage,
        hiding,
        shared_host=graph.chance(0.15 if hiding is Hiding.NONE else 0.7),
        sources={
            main.file: graph.source(main) + entry,
            other.file: graph.source(other),
        },
        exceptions=exceptions,
        unwinds=exceptions or "threads" in features,
        has_unprotected_local_stack=graph.has_unprotected_local_stack,
    )
