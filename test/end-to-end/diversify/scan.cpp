// In the paper's full configuration, nothing in the stack, the heap or the data points
// into a function's body: no return address, callback, vtable, label or jump table.
//
// DEFINE: %{scan} = %s -o %t && %t | python3 %S/Inputs/body_pointers.py %t | FileCheck %s
// RUN: %clangxx_splitstack -O2 %isolate %{scan} --check-prefix=CONTROL
// CONTROL: bodies, {{[4-9]}} revealed
// RUN: %clangxx_splitstack -O2 %isolate %hide %seed=1 %{scan}
// RUN: %clangxx_splitstack -O0 %isolate %hide %seed=1 -fno-pie -no-pie %{scan}
// RUN: %clangxx_splitstack -O2 %isolate %hide %seed=1 -fsanitize=diversify -fPIC -fuse-ld=lld %{scan}
// CHECK: {{[1-9][0-9]+}} words, {{[6-9]}} bodies, 0 revealed

#include <backstop/backstop.h>
#include <link.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define SUBJECT [[gnu::noinline, clang::disable_tail_calls]]

extern "C" const char __executable_start[];
static const char *StackTop, *HeapStart;
static uintptr_t Bias;
static volatile int Sink;

/// Prints whatever could point into the program.
BACKSTOP_NO_SPLITSTACK BACKSTOP_NO_XOM static void dump(const void *From,
                                                        const void *To) {
  for (uintptr_t At = (uintptr_t(From) + 7) & -8; At + 8 <= uintptr_t(To);
       At += 8)
    if (uintptr_t Word = *reinterpret_cast<const volatile uintptr_t *>(At);
        Word - uintptr_t(__executable_start) < 1 << 24)
      printf("%lx\n", Word - Bias);
}

static int dumpData(dl_phdr_info *Program, size_t, void *) {
  Bias = Program->dlpi_addr;
  for (int I = 0; I != Program->dlpi_phnum; ++I)
    if (const auto &Segment = Program->dlpi_phdr[I];
        Segment.p_type == PT_LOAD && !(Segment.p_flags & PF_X))
      dump(reinterpret_cast<char *>(Bias + Segment.p_vaddr),
           reinterpret_cast<char *>(Bias + Segment.p_vaddr + Segment.p_memsz));
  return 1;
}

SUBJECT int subjectLast(int) {
  dl_iterate_phdr(dumpData, nullptr);
  dump(HeapStart, sbrk(0));
  dump(static_cast<char *>(__builtin_frame_address(0)) - 8192, StackTop);
  return 1;
}

struct Subject {
  SUBJECT virtual int follow(int (*Next)(int)) { return Next(Sink) + 1; }
};

SUBJECT static int subjectOfSwitch(int Case) {
  auto *volatile Object = new Subject;
  auto *volatile OnHeap = new (int (*)(int))(subjectLast);
  for (;; ++Case) {
    switch (Case) {
    case 0:
      Sink = Sink + getpid();
      break;
    case 1:
      Sink = Sink ^ 3;
      break;
    case 2:
      Sink = Sink * 5;
      break;
    case 3:
      Sink = Sink - getppid();
      break;
    case 4:
      Sink = Sink / 7;
      break;
    case 5:
      Sink = 0;
      break;
    case 6:
      return Object->follow(*OnHeap);
    default:
      abort();
    }
  }
}

SUBJECT static int subjectOfLabels(const char *Program) {
  static const void *const Labels[] = {&&add, &&call, &&stop};
  goto *Labels[*Program++ - '0'];
add:
  Sink = Sink + 1;
  goto *Labels[*Program++ - '0'];
call:
  Sink = subjectOfSwitch(Sink - 1);
  goto *Labels[*Program++ - '0'];
stop:
  return Sink;
}

SUBJECT static int subjectOfLibc(const void *Key, const void *) {
  return subjectOfLabels(static_cast<const char *>(Key)) - 3;
}

[[gnu::constructor]] static void subjectAtStart() {
  HeapStart = static_cast<char *>(malloc(1));
}

int main(int, char **Argv) {
  StackTop = reinterpret_cast<char *>(Argv);
  void *(*volatile Search)(const void *, const void *, size_t, size_t,
                           __compar_fn_t) = bsearch;
  return !Search("0102", *Argv, 1, 1, subjectOfLibc);
}
