"""Gives a function's frame its size and shape.

Each shape stores values at the function's start, and returns an expression that
reads them back at its end. A damaged frame therefore changes the result.
"""

from collections.abc import Callable

from .graph import Function, Graph

# Mechanisms and the ABI treat frames differently on the two sides of these sizes.
_THRESHOLDS = (128, 256, 512, 1024, 2048, 4096, 8192)


def _words(graph: Graph) -> int:
    """Draws the length of a local array."""
    rng = graph.rng
    sizes = [
        rng.randrange(8, 128),
        rng.choice(_THRESHOLDS) + rng.randrange(-80, 48),
        int(2 ** rng.uniform(8, 13)),
        rng.randrange(8192, 72000),
    ]
    return rng.choices(sizes, [2, 4, 4, 1])[0] // 8


def _fill(graph: Graph, function: Function, array: str, length: str) -> str:
    """Uses only a few words, so that the function is short enough to single-step."""
    index = graph.fresh("Index")
    function.add(f"Word {index} = X * {graph.constant()} % ({length});")
    places = [f"{array}[{place}]" for place in (0, index, f"{length} - 1")]
    function.add(*(f"{place} = X + {n};" for n, place in enumerate(places)))
    return " + ".join(f"{place} * {2 * n + 3}" for n, place in enumerate(places))


def _tiny(graph: Graph, function: Function) -> str:
    return graph.constant()


def _array(graph: Graph, function: Function) -> str:
    array, words = graph.fresh("Array"), _words(graph)
    function.stack += 8 * words
    function.add(f"volatile Word {array}[{words}];")
    if graph.chance(0.2):
        function.add(f'__asm__ volatile("" : : "r"({array}) : "memory");')
    return _fill(graph, function, array, str(words))


def _dynamic(graph: Graph, function: Function) -> str:
    array, length, words = graph.fresh("Dynamic"), graph.fresh("Length"), _words(graph)
    function.stack += 8 * (words + 16)
    function.add(f"Word {length} = {words} + X % 16;")
    if graph.chance(0.5):
        function.add(f"volatile Word {array}[{length}];")
    else:
        function.add(
            f"volatile Word *{array} = (Word *)__builtin_alloca(8 * {length});"
        )
    return _fill(graph, function, array, length)


def _over_aligned(graph: Graph, function: Function) -> str:
    array, address, words = graph.fresh("Aligned"), graph.fresh("At"), _words(graph)
    alignment = graph.rng.choice([32, 64, 64, 256, 4096])
    function.stack += 8 * words + 3 * alignment
    function.add(
        f"volatile Word {array}[{words}] __attribute__((aligned({alignment})));",
        f"volatile Word {address} = (Word){array};",
    )
    return f"{_fill(graph, function, array, str(words))} + {address} % {alignment}"


def _over_aligned_and_dynamic(graph: Graph, function: Function) -> str:
    return f"{_over_aligned(graph, function)} + {_dynamic(graph, function)}"


def _live_registers(graph: Graph, function: Function) -> str:
    source, real = graph.fresh("Source"), graph.fresh("Real")
    names = [graph.fresh("Live") for _ in range(graph.rng.randint(3, 9))]
    function.add(
        f"volatile Word {source} = X;",
        f"Word {', '.join(f'{name} = {source}' for name in names)};",
        f"double {real} = (int)({source} % 1024);",
    )
    terms = [f"{name} * {2 * n + 3}" for n, name in enumerate(names)]
    return " + ".join([*terms, f"(int){real}"])


_SHAPES: dict[Callable[[Graph, Function], str], float] = {
    _tiny: 3,
    _array: 7,
    _dynamic: 1.5,
    _over_aligned: 1.5,
    _over_aligned_and_dynamic: 0.5,
    _live_registers: 1.5,
}


def add_frame(graph: Graph, function: Function) -> str:
    shape = graph.rng.choices(list(_SHAPES), list(_SHAPES.values()))[0]
    return shape(graph, function)
