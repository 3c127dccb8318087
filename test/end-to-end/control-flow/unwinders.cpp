// Exceptions, backtraces, unw_resume and the end of a thread work with each of
// the three unwinders, under each mechanism. Nothing here needs an unwinder's
// own header, since their packages exclude each other.
//
// REQUIRES: llvm-libunwind, nongnu-libunwind
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %clangxx_plain -O1 -DPLAIN_PART -c %s -o plain.o
//
// DEFINE: %{diversify} = -fsanitize=diversify -fsanitize-diversify-seed=1
// DEFINE: %{flags} =
// DEFINE: %{link} = %backstop_clangxx %{flags} main.o plain.o -o program
// DEFINE: %{check} = %backstop_clangxx %{flags} -mllvm -verify-machineinstrs -c %s -o main.o && \
// DEFINE:   %{link} && ./program libgcc && \
// DEFINE:   %{link} -l:libunwind.so.1 && ./program llvm && \
// DEFINE:   %{link} -l:libunwind.so.8 && ./program nongnu
//
// REDEFINE: %{flags} = -O2 -fsanitize=shadowstack
// RUN: %{check}
// REDEFINE: %{flags} = -O2 -fsanitize=shadowstack %traditional
// RUN: %{check}
// REDEFINE: %{flags} = -O2 -fsanitize=xom
// RUN: %{check}
// REDEFINE: %{flags} = -O0 %{diversify} -fsanitize-diversify-returns=xor
// RUN: %{check}
// REDEFINE: %{flags} = -O2 %{diversify} -fsanitize-diversify-returns=xor -fsanitize=shadowstack,hide-code-pointers
// RUN: %{check}
// REDEFINE: %{flags} = -O2 %{diversify} -fsanitize-diversify-returns=decoy
// RUN: %{check}
// REDEFINE: %{flags} = -O0 -fsanitize=splitstack
// RUN: %{check}
// REDEFINE: %{flags} = -O2 -fsanitize=splitstack,hide-code-pointers %isolate -fsanitize-diversify-seed=1
// RUN: %{check}

#include <dlfcn.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unwind.h>

#define FRAME [[gnu::noinline, clang::disable_tail_calls]]

/// Calls \p Inner, and gives what it throws.
int catchInPlainCode(void (*Inner)());
_Unwind_Reason_Code raiseInPlainCode(_Unwind_Exception &Exception);

#ifdef PLAIN_PART

int catchInPlainCode(void (*Inner)()) {
  try {
    Inner();
  } catch (int Thrown) {
    return Thrown;
  }
  return 0;
}

FRAME _Unwind_Reason_Code raiseInPlainCode(_Unwind_Exception &Exception) {
  return _Unwind_RaiseException(&Exception);
}

#else

#define EXPECT(Condition)                                                      \
  ((Condition)                                                                 \
       ? void()                                                                \
       : (fprintf(stderr, "line %d: %s\n", __LINE__, #Condition), exit(1)))

// The same calls, as LLVM's libunwind and the nongnu one name them.
extern "C" {
// NOLINTBEGIN(readability-identifier-naming)
[[gnu::weak]] int unw_getcontext(void *), _Ux86_64_getcontext(void *);
[[gnu::weak]] int unw_init_local(void *, void *);
[[gnu::weak]] int _ULx86_64_init_local(void *, void *);
[[gnu::weak]] int unw_step(void *), _ULx86_64_step(void *);
[[gnu::weak]] int unw_resume(void *), _ULx86_64_resume(void *);
// NOLINTEND(readability-identifier-naming)
}

constexpr int Depth = 4;
static volatile int Size = 24, Cleaned;
static void *Callers[Depth + 1];
static bool IsNongnu;

namespace {
struct Cleanup {
  ~Cleanup() { Cleaned = Cleaned + 1; }
};
} // namespace

/// Calls \p Innermost through frames that are based on rsp and on rbp in turn,
/// and have no landing pads.
template <int Level = Depth> FRAME static void nest(void (*Innermost)()) {
  Callers[Level] = __builtin_return_address(0);
  void *volatile Block = Level % 2 ? __builtin_alloca(Size) : nullptr;
  if constexpr (Level == 0)
    Innermost();
  else
    nest<Level - 1>(Innermost);
  (void)Block;
}

FRAME static void throwSeven() {
  Cleanup Pending;
  throw 7;
}

FRAME static void rethrowSeven() {
  Cleanup Pending;
  try {
    nest(throwSeven);
  } catch (int) {
    throw;
  }
}

FRAME static void checkExceptions() {
  int Caught = 0;
  try {
    nest(rethrowSeven);
  } catch (int Thrown) {
    Caught = Thrown;
  }
  EXPECT(Caught == 7 && Cleaned == 2);
  EXPECT(catchInPlainCode([] { nest(rethrowSeven); }) == 7 && Cleaned == 4);
  EXPECT(catchInPlainCode(throwSeven) == 7 && Cleaned == 5);
}

/// The frames that the search has passed must still return.
FRAME static void raiseWithNoHandler() {
  Cleanup Pending;
  _Unwind_Exception Foreign = {};
  Foreign.exception_class = 1;
  EXPECT(raiseInPlainCode(Foreign) == _URC_END_OF_STACK);
  EXPECT(_Unwind_RaiseException(&Foreign) == _URC_END_OF_STACK);
}

FRAME static void checkBacktrace() {
  int Seen = 0;
  _Unwind_Backtrace(
      [](_Unwind_Context *Context, void *Count) {
        int &Seen = *static_cast<int *>(Count);
        if (Seen <= Depth && _Unwind_GetIP(Context) == uintptr_t(Callers[Seen]))
          ++Seen;
        return _URC_NO_REASON;
      },
      &Seen);
  EXPECT(Seen == Depth + 1);
}

/// Resumes the caller of nest<2>, which goes on as if that had returned.
FRAME static void resumeOuterFrame() {
  alignas(16) uintptr_t Context[256], Cursor[256];
  IsNongnu ? _Ux86_64_getcontext(Context) : unw_getcontext(Context);
  EXPECT(!(IsNongnu ? _ULx86_64_init_local : unw_init_local)(Cursor, Context));
  for (int Step = 0; Step != 4; ++Step)
    EXPECT((IsNongnu ? _ULx86_64_step(Cursor) : unw_step(Cursor)) > 0);
  (IsNongnu ? _ULx86_64_resume : unw_resume)(Cursor);
  EXPECT(!Size);
}

/// glibc unwinds with libgcc, whichever unwinder the program has.
FRAME static void checkThreadExit() {
  pthread_t Thread;
  void *Result = nullptr;
  auto Start = [](void *) -> void * {
    nest([] { pthread_exit(&IsNongnu); });
    return nullptr;
  };
  EXPECT(!pthread_create(&Thread, nullptr, Start, nullptr));
  EXPECT(!pthread_join(Thread, &Result) && Result == &IsNongnu);
}

int main(int, char **Argv) {
  const bool IsLibgcc = !strcmp(Argv[1], "libgcc");
  IsNongnu = !strcmp(Argv[1], "nongnu");
  Dl_info Unwinder;
  EXPECT(dladdr(dlsym(RTLD_DEFAULT, "_Unwind_RaiseException"), &Unwinder));
  EXPECT(strstr(Unwinder.dli_fname, IsLibgcc   ? "libgcc_s.so"
                                    : IsNongnu ? "libunwind.so.8"
                                               : "libunwind.so.1"));
  checkExceptions();
  nest(raiseWithNoHandler);
  nest(checkBacktrace);
  if (!IsLibgcc)
    nest(resumeOuterFrame);
  checkThreadExit();
}

#endif
