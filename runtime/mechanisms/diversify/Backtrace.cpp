//===- Backtrace.cpp - Let any caller trace encrypted frames --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// An unwinder reads the keys from the code, which a protection key forbids.
// The compiler opens that key around the calls that it sees. An executable has
// these interposers too, for the calls from its libraries and plain objects.
//
// They are weak. Where an unwinder is linked statically its _Unwind_Backtrace
// wins, and backtrace() then uses that.
//
//===----------------------------------------------------------------------===//

#include "core/CodeAccess.h"
#include "mechanisms/diversify/DiversifyExports.h"

#include <dlfcn.h>
#include <unwind.h>

using backstop::diversify::Tracer;

namespace {
/// Hands on the frames of a trace, from the one at FirstPc outwards.
struct Filter {
  uintptr_t FirstPc;
  _Unwind_Trace_Fn Visit;
  void *Argument;
};

struct Buffer {
  void **Next, **End;
  uintptr_t LastCfa;
};
} // namespace

extern "C" _Unwind_Reason_Code __backstop_diversify_backtrace(_Unwind_Trace_Fn,
                                                              void *);

static Tracer findUnwinder() {
  // A compiler would take two functions' addresses to differ.
  const volatile Tracer Linked = _Unwind_Backtrace;
  return Linked != __backstop_diversify_backtrace
             ? Linked
             : reinterpret_cast<Tracer>(dlsym(RTLD_NEXT, "_Unwind_Backtrace"));
}

/// The look-up is done ahead of time, because dlsym is not safe in a handler.
extern "C" void __backstop_diversify_init_backtrace_v1() {
  __backstop_diversify_set_tracer_v1(findUnwinder());
}

static _Unwind_Reason_Code traceFrom(void *FirstPc, _Unwind_Trace_Fn Visit,
                                     void *Argument) {
  const Tracer Known = __backstop_diversify_get_tracer_v1();
  const Tracer Trace = Known ? Known : findUnwinder();
  Filter Frames = {uintptr_t(FirstPc), Visit, Argument};
  backstop::CodeAccess Access;
  return Trace(
      [](_Unwind_Context *Context, void *State) {
        Filter &Frames = *static_cast<Filter *>(State);
        if (Frames.FirstPc && _Unwind_GetIP(Context) != Frames.FirstPc)
          return _URC_NO_REASON;
        Frames.FirstPc = 0;
        return Frames.Visit(Context, Frames.Argument);
      },
      &Frames);
}

_Unwind_Reason_Code __backstop_diversify_backtrace(_Unwind_Trace_Fn Visit,
                                                   void *Argument) {
  return traceFrom(__builtin_return_address(0), Visit, Argument);
}

// NOLINTNEXTLINE(readability-identifier-naming)
BACKSTOP_EXPORT _Unwind_Reason_Code _Unwind_Backtrace(_Unwind_Trace_Fn, void *)
    __attribute__((weak, alias("__backstop_diversify_backtrace")));

static _Unwind_Reason_Code store(_Unwind_Context *Context, void *State) {
  Buffer &Pcs = *static_cast<Buffer *>(State);
  const uintptr_t Pc = _Unwind_GetIP(Context), Cfa = _Unwind_GetCFA(Context);
  // A wrong unwind table can lead to the same frame for ever.
  if (!Pc || (Cfa == Pcs.LastCfa && Pc == uintptr_t(Pcs.Next[-1])))
    return _URC_END_OF_STACK;
  Pcs.LastCfa = Cfa;
  *Pcs.Next++ = reinterpret_cast<void *>(Pc);
  return Pcs.Next == Pcs.End ? _URC_END_OF_STACK : _URC_NO_REASON;
}

BACKSTOP_EXPORT __attribute__((weak)) int backtrace(void **Start, int Size) {
  if (Size <= 0)
    return 0;
  Buffer Pcs = {Start, Start + Size, 0};
  traceFrom(__builtin_return_address(0), store, &Pcs);
  return int(Pcs.Next - Start);
}
