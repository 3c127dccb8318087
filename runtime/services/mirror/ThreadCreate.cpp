//===- ThreadCreate.cpp - Starting threads for the interposers ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A new thread inherits %gs, so it is protected whoever creates it. Threads
// that start here also have their shadow given back when they end.
//
//===----------------------------------------------------------------------===//

#include "core/Hooks.h"
#include "os/Memory.h"
#include "services/mirror/Process.h"
#include "services/mirror/Reserve.h"

using namespace backstop;

namespace {
/// Carries the program's start routine to the new thread.
struct Launch {
  void *Routine; ///< Null while the record is free.
  void *Argument;
};
} // namespace

/// Threads that wait for their first time slice beyond these get a page each.
static constexpr size_t PoolSize = 64;
static Launch Pool[PoolSize];

static Launch *acquire(void *Routine, void *Argument) {
  // An early caller's thread would have no mirror to inherit.
  __backstop_mirror_start_v1(nullptr);
  for (Launch &Record : Pool) {
    void *Free = nullptr;
    if (Routine &&
        __atomic_compare_exchange_n(&Record.Routine, &Free, Routine, false,
                                    __ATOMIC_ACQUIRE, __ATOMIC_RELAXED)) {
      Record.Argument = Argument;
      return &Record;
    }
  }
  long Page = mapAnywhere(PageSize, PROT_READ | PROT_WRITE);
  if (failed(Page))
    return nullptr;
  auto *Record = reinterpret_cast<Launch *>(Page);
  *Record = {Routine, Argument};
  return Record;
}

static void release(Launch *Record) {
  if (uintptr_t(Record) - uintptr_t(Pool) >= sizeof(Pool)) {
    os::unmap(uintptr_t(Record), PageSize);
    return;
  }
  Record->Argument = nullptr; // A leak checker would count it as a reference.
  __atomic_store_n(&Record->Routine, nullptr, __ATOMIC_RELEASE);
}

/// This is out of line so that its locals do not prevent the tail call below.
__attribute__((noinline)) static void runThreadHooks() {
  for (auto *Run : hook::ThreadStarted)
    Run();
}

/// Ends in a tail call, so it leaves no unprotected frame behind.
template <typename Result> static Result runThread(void *Record) {
  Launch Copy = *static_cast<Launch *>(Record);
  release(static_cast<Launch *>(Record));
  adoptThread();
  runThreadHooks();
  return reinterpret_cast<Result (*)(void *)>(Copy.Routine)(Copy.Argument);
}

int __backstop_mirror_pthread_create_v1(decltype(pthread_create) *Next,
                                        pthread_t *Thread,
                                        const pthread_attr_t *Attributes,
                                        void *(*Routine)(void *),
                                        void *Argument) {
  if (runsWithoutMirror())
    return Next(Thread, Attributes, Routine, Argument);
  Launch *Record = acquire(reinterpret_cast<void *>(Routine), Argument);
  if (!Record)
    return EAGAIN;
  int Error = Next(Thread, Attributes, runThread<void *>, Record);
  if (Error)
    release(Record);
  return Error;
}

int __backstop_mirror_thrd_create_v1(decltype(thrd_create) *Next,
                                     thrd_t *Thread, thrd_start_t Routine,
                                     void *Argument) {
  if (runsWithoutMirror())
    return Next(Thread, Routine, Argument);
  Launch *Record = acquire(reinterpret_cast<void *>(Routine), Argument);
  if (!Record)
    return thrd_nomem;
  int Status = Next(Thread, runThread<int>, Record);
  if (Status != thrd_success)
    release(Record);
  return Status;
}
