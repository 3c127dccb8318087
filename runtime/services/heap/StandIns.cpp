//===- StandIns.cpp - Stand-ins that a heap with scans needs --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "services/heap/StandIns.h"
#include "core/AddressLimit.h"
#include "core/Rebind.h"
#include "core/Sealed.h"
#include "services/heap/Allocator.h"
#include "services/heap/scan/SignalStacks.h"
#include "services/heap/scan/Waits.h"

#include <errno.h>
#include <threads.h>

namespace backstop::heap {

namespace {
struct Originals {
  decltype(pthread_create) *CreateThread;
  decltype(thrd_create) *CreateStandardThread;
  decltype(sigaltstack) *ChangeSignalStack;
  decltype(mmap) *Map;
  decltype(mremap) *Remap;
};
} // namespace

BACKSTOP_SEALED_ON_DEMAND static Sealed<Originals> Libc;
/// A static program's stand-ins can be called before hooks are in reach.
static bool HasStarted;

template <typename Result> static Result runThread(void *Record) {
  auto &Stack = *static_cast<SignalStack *>(Record);
  auto *Routine = reinterpret_cast<Result (*)(void *)>(Stack.Routine);
  void *Argument = Stack.Argument;
  adoptSignalStack(Stack);
  [[clang::musttail]] return Routine(Argument);
}

/// \p Create makes the thread, and returns zero or an error. That is \p NoRoom
/// for a lack of memory.
template <typename Result, typename Function>
static int launch(Result (*Routine)(void *), void *Argument, int NoRoom,
                  Function Create) {
  if (!HasStarted)
    return Create(Routine, Argument);
  provideSignalStack();
  auto Request = [&] {
    SignalStack *Stack = takeSignalStack();
    if (!Stack)
      return Create(Routine, Argument);
    Stack->Routine = reinterpret_cast<void *>(Routine);
    Stack->Argument = Argument;
    const int Error = Create(runThread<Result>, Stack);
    if (Error)
      returnSignalStack(*Stack);
    return Error;
  };
  return requestRoom(PageSize, Request,
                     [&](int Error) { return Error == NoRoom; });
}

int createThread(decltype(pthread_create) *Original, pthread_t *Thread,
                 const pthread_attr_t *Attributes, void *(*Routine)(void *),
                 void *Argument) {
  return launch(Routine, Argument, EAGAIN, [&](auto *Start, void *Value) {
    return Original(Thread, Attributes, Start, Value);
  });
}

static int createStandardThread(thrd_t *Thread, thrd_start_t Routine,
                                void *Argument) {
  static_assert(thrd_success == 0);
  // libc has this error, and not thrd_nomem, if it cannot map a stack.
  return launch(Routine, Argument, thrd_error, [&](auto *Start, void *Value) {
    return Libc->CreateStandardThread(Thread, Start, Value);
  });
}

static bool isRefused(void *Result) {
  return Result == MAP_FAILED && HasStarted && errno == ENOMEM;
}

void *mapForProgram(decltype(mmap) *Original, void *Address, size_t Size,
                    int Protection, int Flags, int Fd, off_t Offset) {
  return requestRoom(
      Size,
      [&] { return Original(Address, Size, Protection, Flags, Fd, Offset); },
      isRefused);
}

void *remapForProgram(decltype(mremap) *Original, void *Address, size_t Size,
                      size_t NewSize, int Flags, void *To) {
  // A mapping that may not move is mostly refused for its neighbour's sake.
  return requestRoom(
      NewSize, [&] { return Original(Address, Size, NewSize, Flags, To); },
      [&](void *Result) {
        return Flags & MREMAP_MAYMOVE && isRefused(Result);
      });
}

static int createPosixThread(pthread_t *Thread,
                             const pthread_attr_t *Attributes,
                             void *(*Routine)(void *), void *Argument) {
  return createThread(Libc->CreateThread, Thread, Attributes, Routine,
                      Argument);
}

static int changeStack(const stack_t *New, stack_t *Old) {
  return changeSignalStack(Libc->ChangeSignalStack, New, Old);
}

static void *map(void *Address, size_t Size, int Protection, int Flags, int Fd,
                 off_t Offset) {
  return mapForProgram(Libc->Map, Address, Size, Protection, Flags, Fd, Offset);
}

static void *remap(void *Address, size_t Size, size_t NewSize, int Flags,
                   void *To) {
  return remapForProgram(Libc->Remap, Address, Size, NewSize, Flags, To);
}

/// Rebinds the first \p Count of \p List too.
static void rebindLibc(const Exports &Library, StandIn *List, size_t Count) {
  auto Add = [&](const char *Name, auto *Function, auto *&Original) {
    Original = reinterpret_cast<decltype(+Original)>(Library.addressOf(Name));
    List[Count++] = {Name, uintptr_t(Function)};
  };
  Originals &Found = Libc.initialize();
  Add("pthread_create", createPosixThread, Found.CreateThread);
  Add("thrd_create", createStandardThread, Found.CreateStandardThread);
  Add("sigaltstack", changeStack, Found.ChangeSignalStack);
  Add("mmap64", map, Found.Map);
  Add("mmap", map, Found.Map);
  Add("mremap", remap, Found.Remap);
  Libc.seal();
  // If this fails, the calls are treated like those of assembly.
  rebind(Library, List, Count);
}

void startStandIns() {
  if (!mayStopThreads() || HasStarted)
    return;
  HasStarted = true;
  watchSignalStacks();
  const Exports Library = Exports::ofLibc();
  StandIn List[MaxStandIns];
  const size_t Count = watchWaits(Library, List);
  if (Library)
    rebindLibc(Library, List, Count);
}

} // namespace backstop::heap
