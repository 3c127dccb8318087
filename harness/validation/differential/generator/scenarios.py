"""Draws the storms and the groups of threads that a program's `main` runs.

Each is an initialiser for a structure of host/host.h, which explains the fields.
"""

from collections.abc import Iterable

from .graph import Effect, Function, Graph, Part

# How many signals a storm has in all, by the source of its innermost level.
_SIGNALS = {
    "ThreadTimer": 300,
    "SingleStep": 700,
    "OtherThread": 400,
    "Suspension": 60,
}


def _list(items: Iterable[object]) -> str:
    return "{" + ", ".join(map(str, items)) + "}"


def _initialiser(**fields: object) -> str:
    values = {k: int(v) if isinstance(v, bool) else v for k, v in fields.items()}
    return _list(f".{name} = {value}" for name, value in values.items())


class Scenarios:
    def __init__(self, graph: Graph, handler_work: list[Function]) -> None:
        """`handler_work` is the safe functions that `graph.signal_room` allows for."""
        self._graph = graph
        self._rng = graph.rng
        self._handler_work = handler_work
        self._start = 0
        self._handlers: dict[tuple[Part, bool], Function] = {}

    def storm(self) -> str:
        graph, rng = self._graph, self._rng
        sources = rng.choices(list(_SIGNALS), [4, 5, 2, 1.5])
        if graph.chance(0.4):
            inner = ["ThreadTimer", "SingleStep", "Suspension"]
            # The host tells the levels apart by their signals.
            sources += rng.choices(inner, [4, 4 * (sources != ["SingleStep"]), 0.5])
        # Another thread's signal may arrive outside the work, where no jump is safe.
        between_threads = sources[0] == "OtherThread"
        escapes = not between_threads and graph.chance(0.3)
        threads = rng.randint(1, 3) if between_threads or graph.chance(0.5) else 0
        stacks = ["NoStack", "HeapStack", "MappedStack", "LocalStack"]
        stack = rng.choices(stacks, [6, 2, 2, 1])[0]
        graph.has_unprotected_local_stack |= stack == "LocalStack"

        # Unsafe work takes too many steps, and may block the signal of a step.
        safe = escapes or sources[0] == "SingleStep"
        work = [self._callable(Effect.UNSAFE if safe else Effect.NONE)]
        work += [self._handler_work for _ in sources[1:]]
        levels = [
            self._level(source, nodes, stack != "NoStack" and graph.chance(0.8))
            for source, nodes in zip(sources, work, strict=True)
        ]
        return _initialiser(
            Levels=_list(levels),
            Signals=_SIGNALS[sources[-1]] // (threads + 1),
            Threads=threads,
            Start=self._start_routine() if threads else 0,
            Escapes=escapes,
            Stack=stack,
            StackSize=graph.signal_room,
            AutoDisarm=not escapes and graph.chance(0.15),
        )

    def thread_group(self) -> str:
        graph, rng = self._graph, self._rng
        endings = ["Returns", "Exits", "Cancelled", "CancelledAsynchronously", "Forks"]
        ending = rng.choices(endings, [1, 3, 3, 1.5, 2])[0]
        asynchronous = ending == "CancelledAsynchronously"
        threads = rng.randint(1, 2 if asynchronous or ending == "Forks" else 5)
        # A child may need a lock that another thread held at the fork.
        safe = asynchronous or (ending == "Forks" and threads > 1)
        background = "{}"
        if graph.signal_room and not asynchronous and graph.chance(0.7):
            background = self._level("ProcessTimer", [], on_stack=False)
        destructor = self._callback("void", "void *Value")
        destructor.add("Word X = 1;")
        self._add_checked_work(destructor)
        destructor.add("Host->LeaveDestructor(Value);")
        return _initialiser(
            Threads=threads,
            Start=self._start_routine(),
            Work=self._thread_work(Effect.UNSAFE if safe else Effect.NONE),
            Destructor=graph.in_table(graph.finish(destructor)),
            Ending=ending,
            Background=background,
        )

    def _callable(self, without: Effect) -> list[Function]:
        """The nodes that the host can call. It catches no exception."""
        without |= Effect.THROWS
        return [node for node in self._graph.nodes if not node.effects & without]

    def _thread_work(self, without: Effect) -> int:
        """Prefers a node that polls, and one that makes many calls."""
        nodes = self._callable(without)
        nodes = [node for node in nodes if Effect.POLLS in node.effects] or nodes
        return self._graph.in_table(
            self._rng.choices(nodes, [n.calls for n in nodes])[0]
        )

    def _callback(self, result: str, parameters: str) -> Function:
        return Function(self._graph.any_part(), Effect.NONE, 0, result, parameters)

    def _add_checked_work(self, function: Function) -> None:
        work = self._rng.choice(self._handler_work)
        number, target = self._graph.in_table(work), self._graph.use(function, work)
        function.add(f"Host->Check({number}, X, {target}(X));")

    def _start_routine(self) -> int:
        if not self._start:
            routine = self._callback("void *", "void *Job")
            routine.add("Host->RunJob(Job);", "return Job;")
            self._start = self._graph.in_table(self._graph.finish(routine))
        return self._start

    def _handler(self, part: Part, takes_info: bool) -> int:
        if (part, takes_info) not in self._handlers:
            parameters = "int Signal" + ", void *Info, void *Context" * takes_info
            handler = Function(part, Effect.NONE, 0, "void", parameters)
            part.headers.add("setjmp.h")
            handler.add(
                f"Word X = Host->EnterHandler(Signal, {'Info' if takes_info else 0});"
            )
            self._add_checked_work(handler)
            handler.add(
                "void *Escape = Host->LeaveHandler(Signal);",
                "if (Escape) siglongjmp(*(sigjmp_buf *)Escape, 1);",
            )
            self._handlers[part, takes_info] = self._graph.finish(handler)
        return self._graph.in_table(self._handlers[part, takes_info])

    def _level(self, source: str, work: list[Function], on_stack: bool) -> str:
        graph = self._graph
        takes_info = graph.chance(0.5)
        # Signals that the thread has not asked for could nest without bound.
        asked_for = source not in ("OtherThread", "ProcessTimer")
        return _initialiser(
            Source=source,
            WorkCount=len(work),
            Work=_list(map(graph.in_table, self._rng.sample(work, len(work)))),
            Handler=self._handler(graph.any_part(), takes_info),
            TakesInfo=takes_info,
            OnStack=on_stack,
            NoDefer=asked_for and graph.chance(0.2),
        )
