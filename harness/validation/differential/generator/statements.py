"""Writes the bodies of functions.

Each kind of statement gives the variable X a new value that depends only on the
old one, by way of one kind of call.
"""

import dataclasses
from collections.abc import Callable

from .frames import add_frame
from .graph import Effect, Function, Graph

# This is for libc, lazy binding and the unwinder, when they run on a fibre.
_LIBC_ROOM = 48 << 10


def _plain_call(graph: Graph, function: Function) -> None:
    function.add(f"X += {graph.call(function)};")


def _switch(graph: Graph, function: Function) -> None:
    function.add("switch (X % 6) {", f"case 0: X ^= {graph.call(function)}; break;")
    for value, operator in enumerate("+-*^", start=1):
        function.add(f"case {value}: X {operator}= {graph.constant()}; break;")
    function.add("}")


def _many_arguments(graph: Graph, function: Function) -> None:
    types = graph.rng.choices(["Word", "double"], [3, 1], k=graph.rng.randint(7, 14))
    parameters = ", ".join(f"{kind} A{n}" for n, kind in enumerate(types))
    callee = graph.helper(function, "Word", parameters)
    total = " + ".join(f"(long)A{n} * {n + 1}" for n in range(len(types)))
    callee.add(f"Word X = {graph.call(callee, '(long)A0')};", f"return X + ({total});")
    arguments = ", ".join(f"(int)(X >> {n} & 255)" for n in range(len(types)))
    function.add(f"X += {graph.use(function, graph.finish(callee))}({arguments});")


def _variable_arguments(graph: Graph, function: Function) -> None:
    callee = graph.helper(function, "Word", "int Count, ...")
    callee.part.headers.add("stdarg.h")
    callee.add(
        "va_list List;",
        "va_start(List, Count);",
        "Word X = (int)va_arg(List, double);",
        f"X = {graph.call(callee)};",
        "while (Count--) X = X * 3 + va_arg(List, Word);",
        "va_end(List);",
        "return X;",
    )
    words = [f"X + {n}" for n in range(graph.rng.randint(1, 9))]
    arguments = ", ".join([str(len(words)), "(double)(int)(X % 99)", *words])
    function.add(f"X += {graph.use(function, graph.finish(callee))}({arguments});")


def _struct_by_value(graph: Graph, function: Function) -> None:
    kind, last = f"struct {graph.fresh('Record')}", graph.rng.randint(2, 20)
    callee = graph.helper(function, kind, f"{kind} R")
    for part in graph.parts:
        part.declare(f"{kind} {{ Word Words[{last + 1}]; }};")
    callee.add(f"R.Words[{last}] += {graph.call(callee, 'R.Words[0]')};", "return R;")
    target = graph.use(function, graph.finish(callee))
    function.add(f"{{ {kind} R = {{{{X}}}}; X += {target}(R).Words[{last}]; }}")


def call_string_functions(graph: Graph, function: Function) -> None:
    function.add(
        "{ char Text[80];",
        "  __builtin_memset(Text, 'x', 1 + X % 64);",
        "  Text[1 + X % 64] = 0;",
        "  X += __builtin_strlen(Text); }",
    )


def _formatting(graph: Graph, function: Function) -> None:
    function.add(
        "{ char Text[80];",
        '  X += __builtin_snprintf(Text, 80, "%s %lu %d %d %d", "x", X, 1, 2, 3);',
        "  X += Text[2]; }",
    )


def _allocation(graph: Graph, function: Function) -> None:
    size = graph.rng.choice([8, 100, 3000])
    function.add(
        f"{{ volatile Word *Object = (Word *)__builtin_malloc({size});",
        "  *Object = X;",
        f"  X = {graph.call(function, without=Effect.UNWINDS)};",
        "  X += *Object;",
        "  __builtin_free((void *)Object); }",
    )


def _comparator(graph: Graph, function: Function, times: int) -> str:
    callee = graph.helper(function, "int", "const void *Left, const void *Right")
    callee.budget //= times
    callee.add(
        "Word L = *(const Word *)Left, R = *(const Word *)Right;",
        f"volatile Word Ignored = {graph.call(callee, 'L', prefer=Effect.THROWS)};",
        "return (L > R) - (L < R);",
    )
    return graph.use(function, graph.finish(callee), times)


def _search_callback(graph: Graph, function: Function) -> None:
    function.part.headers.add("search.h")
    compare = _comparator(graph, function, 2)
    function.add(
        "{ Word Items[2] = {X % 2, 1 - X % 2}, Key = X / 2 % 2;",
        "  size_t Count = 2;",
        f"  X += (Word *)lfind(&Key, Items, &Count, 8, {compare}) - Items; }}",
    )


def _sort_callback(graph: Graph, function: Function) -> None:
    function.part.headers.add("stdlib.h")
    function.add(
        "{ Word Items[3] = {X % 7, X % 11, X % 5};",
        f"  qsort(Items, 3, 8, {_comparator(graph, function, 3)});",
        "  X += Items[0] + 16 * Items[1]; }",
    )


def _long_jump(graph: Graph, function: Function) -> None:
    save, jump = graph.rng.choice(
        [("setjmp(Buffer)", "longjmp"), ("sigsetjmp(Buffer, 1)", "siglongjmp")]
    )
    callee = graph.helper(function, "void", "void *Buffer, volatile Word *Out, Word X")
    for part in (function.part, callee.part):
        part.headers.add("setjmp.h")
    kept = add_frame(graph, callee)
    callee.add(
        f"X = {graph.call(callee)};",
        f"*Out = X + {kept};",
        f"if (X % 4) {jump}(*(sigjmp_buf *)Buffer, 1);",
    )
    target = graph.use(function, graph.finish(callee))
    function.add(
        "{ sigjmp_buf Buffer;",
        "  volatile Word Out = X;",
        f"  if (!{save}) {target}(&Buffer, &Out, Out);",
        "  X = Out; }",
    )


def _fibre(graph: Graph, function: Function) -> None:
    """Runs a fibre in two halves, and makes a call while it is suspended."""
    body = graph.helper(function, "void", "unsigned High, unsigned Low")
    body.forbidden |= Effect.UNWINDS
    # A stack below 4 KiB has no room for a signal, nor for binding swapcontext.
    small = not graph.signal_room and graph.chance(0.3)
    if small:
        body.part, body.budget = function.part, 0
    for part in (function.part, body.part):
        part.headers.add("ucontext.h")
        part.declare("struct Fibre { ucontext_t Own, Caller; Word Value; };")
    body.add(
        "struct Fibre *F = (struct Fibre *)((Word)High << 32 | Low);",
        f"F->Value += {graph.call(body, 'F->Value')};",
        "swapcontext(&F->Own, &F->Caller);",
        f"F->Value += {graph.call(body, 'F->Value')};",
    )
    start = graph.use(function, graph.finish(body))
    size = body.stack + graph.signal_room + _LIBC_ROOM
    if small:
        size = graph.rng.randrange(2048, 4096, 16)
    local = small or graph.chance(0.5)
    function.stack += 2048 + size * local
    graph.has_unprotected_local_stack |= local and not function.part.protected
    function.add(
        "{ struct Fibre F;",
        f"  char Stack[{size}];"
        if local
        else f"  void *Stack = __builtin_malloc({size});",
        "  F.Value = X;",
        "  getcontext(&F.Own);",
        "  F.Own.uc_stack.ss_sp = Stack;",
        f"  F.Own.uc_stack.ss_size = {size};",
        "  F.Own.uc_link = &F.Caller;",
        f"  makecontext(&F.Own, (AnyFunction){start}, 2,",
        "              (unsigned)((Word)&F >> 32), (unsigned)(Word)&F);",
        "  swapcontext(&F.Caller, &F.Own);",
        f"  F.Value += {graph.call(function, 'F.Value', without=Effect.UNWINDS)};",
        "  swapcontext(&F.Caller, &F.Own);",
        *([] if local else ["  __builtin_free(Stack);"]),
        "  X = F.Value; }",
    )


def _thread_local(graph: Graph, function: Function) -> None:
    name, alignment = graph.fresh("Local"), graph.rng.choice([8, 8, 64, 4096])
    function.part.thread_alignment = max(function.part.thread_alignment, alignment)
    function.part.declare(
        f"static __thread volatile Word {name}[2] "
        f"__attribute__((aligned({alignment}))) = {{{graph.constant()}}};"
    )
    function.add(
        f"{name}[1] = X;",
        f"X = {graph.call(function)};",
        f"X += {name}[0] + {name}[1];",
    )


def poll(graph: Graph, function: Function) -> None:
    function.add("Host->Poll();")
    function.effects |= Effect.POLLS


def _cleanup_handler(graph: Graph, function: Function) -> None:
    function.part.headers.add("pthread.h")
    handler = graph.helper(function, "void", "void *Value")
    handler.add("Host->Tally((Word)Value);")
    target = graph.use(function, graph.finish(handler))
    function.add(
        f"pthread_cleanup_push({target}, (void *){graph.constant()});",
        f"X += {graph.call(function, prefer=Effect.UNWINDS)};",
        "pthread_cleanup_pop(1);",
    )


def throw(graph: Graph, function: Function) -> None:
    error = graph.rng.choice(["Error{X}", "DerivedError{{X}}"])
    function.add(f"if (X * {graph.constant()} >> 9 & 1) throw {error};")
    function.effects |= Effect.THROWS | Effect.UNSAFE


def catch(graph: Graph, function: Function, callee: Function | None = None) -> None:
    """Catches everything that `callee`, or else some earlier node, throws."""
    forbidden, throws = function.forbidden, function.effects & Effect.THROWS
    function.forbidden &= ~Effect.THROWS
    if callee:
        tried = f"{graph.use(function, callee)}(X)"
    else:
        tried = graph.call(function, prefer=Effect.THROWS)
    function.forbidden = forbidden
    function.effects = function.effects & ~Effect.THROWS | throws | Effect.UNSAFE
    # A catch-all clause cannot take a cancellation while an exception is current.
    recovered = graph.call(function, "E.Value", without=Effect.POLLS)
    function.add(
        f"try {{ X += {tried}; }}",
        "catch (const DerivedError &E) { X ^= E.Value; }",
        f"catch (const Error &E) {{ X -= {recovered}; }}",
    )


def _rethrow(graph: Graph, function: Function) -> None:
    function.add(
        f"try {{ X += {graph.call(function, prefer=Effect.UNWINDS)}; }}",
        graph.rng.choice(
            [
                "catch (...) { Host->Tally(X); throw; }",
                "catch (Error &E) { E.Value += X; throw; }",
                "catch (const DerivedError &E) { throw Error{E.Value + X}; }",
            ]
        ),
    )


def _destructor(graph: Graph, function: Function) -> None:
    work = graph.call(function, "Value", without=Effect.UNWINDS)
    function.add(
        f"{{ struct Guard {{ Word Value; ~Guard() {{ Host->Tally({work}); }} }} G{{X}};",
        f"  X += {graph.call(function, prefer=Effect.UNWINDS)}; }}",
    )


def _thread_local_destructor(graph: Graph, function: Function) -> None:
    work = graph.call(function, "Value", without=Effect.UNSAFE | Effect.UNWINDS)
    function.add(
        f"{{ struct Object {{ volatile Word Value; ~Object() {{ Value = {work}; }} }};",
        f"  thread_local Object O{{{graph.constant()}}};",
        "  X += O.Value; }",
    )


@dataclasses.dataclass(frozen=True)
class _Kind:
    write: Callable[[Graph, Function], None]
    weight: float
    effects: Effect = Effect.NONE
    cxx: bool = False


_KINDS = [
    _Kind(_plain_call, 6),
    _Kind(_switch, 0.7),
    _Kind(_many_arguments, 1),
    _Kind(_variable_arguments, 1),
    _Kind(_struct_by_value, 0.7),
    _Kind(call_string_functions, 2),
    _Kind(_search_callback, 1),
    _Kind(_long_jump, 1),
    _Kind(poll, 3, Effect.POLLS),
    _Kind(_formatting, 1, Effect.UNSAFE),
    _Kind(_allocation, 1.5, Effect.UNSAFE),
    _Kind(_sort_callback, 1.5, Effect.UNSAFE),
    _Kind(_fibre, 3, Effect.UNSAFE),
    # A thread's first use of a loaded library's thread-local data allocates.
    _Kind(_thread_local, 2, Effect.UNSAFE),
    _Kind(_cleanup_handler, 1.5, Effect.UNSAFE),
    _Kind(throw, 5, Effect.UNSAFE | Effect.THROWS, cxx=True),
    _Kind(catch, 4, Effect.UNSAFE, cxx=True),
    _Kind(_rethrow, 5, Effect.UNSAFE, cxx=True),
    _Kind(_destructor, 5, Effect.UNSAFE, cxx=True),
    _Kind(_thread_local_destructor, 1, Effect.UNSAFE, cxx=True),
]


def _add_statement(graph: Graph, function: Function) -> None:
    kinds = [
        kind
        for kind in _KINDS
        if not kind.effects & function.forbidden and (function.part.cxx or not kind.cxx)
    ]
    kind = graph.rng.choices(kinds, [kind.weight for kind in kinds])[0]
    kind.write(graph, function)
    function.effects |= kind.effects


def add_node(
    graph: Graph,
    function: Function,
    first: Callable[[Graph, Function], None] = _add_statement,
) -> Function:
    """Writes a function of one word. `first` writes a statement and notes its effects."""
    kept = add_frame(graph, function)
    first(graph, function)
    if graph.chance(0.4):
        _add_statement(graph, function)
    # A call here is a tail call, if the frame allows one.
    result = f"X * {graph.constant()} + {kept}"
    function.add(
        f"return {graph.call(function, result) if graph.chance(0.4) else result};"
    )
    graph.nodes.append(graph.finish(function))
    return function
