//===- StoppedWorld.cpp - Stopping the other threads ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mechanisms/oscar/StoppedWorld.h"
#include "core/Interrupt.h"
#include "core/Print.h"
#include "os/Files.h"
#include "os/Lock.h"
#include "os/Signals.h"
#include "os/Threads.h"
#include "services/heap/Pages.h"

#include <dirent.h>
#include <limits.h>

namespace backstop::oscar {

namespace {
/// This set has a bit for every thread ID that Linux can give out.
class IdSet {
public:
  bool has(unsigned Id) const {
    return __atomic_load_n(&Words[Id / 64], __ATOMIC_ACQUIRE) >> Id % 64 & 1;
  }
  void add(unsigned Id) {
    __atomic_fetch_or(&Words[Id / 64], uint64_t(1) << Id % 64,
                      __ATOMIC_RELEASE);
  }

private:
  uint64_t Words[(1 << 22) / 64];
};

struct ThreadSets {
  IdSet Signalled, Stopped;
};
} // namespace

/// This counter is odd while threads are to stay stopped.
static uint32_t Round;
/// Counts the threads that are in the handler, and so may use Progress.
static uint32_t InHandler;
static ThreadSets *Progress;
static const StoppedWorld::Thread *Threads;

static void stopHere(const ucontext_t &Context) {
  __atomic_fetch_add(&InHandler, 1, __ATOMIC_SEQ_CST);
  StoppedWorld::Thread Self = {&Context, nullptr};
  if (const uint32_t Own = __atomic_load_n(&Round, __ATOMIC_SEQ_CST); Own % 2) {
    while (!__atomic_compare_exchange_n(&Threads, &Self.Next, &Self, true,
                                        __ATOMIC_RELEASE, __ATOMIC_RELAXED))
      continue;
    Progress->Stopped.add(os::threadId());
    while (__atomic_load_n(&Round, __ATOMIC_ACQUIRE) == Own)
      os::futexWait(&Round, Own);
  }
  __atomic_fetch_sub(&InHandler, 1, __ATOMIC_SEQ_CST);
}

/// Returns false for a thread that has exited, and for the kernel's own
/// workers.
static bool runsOurCode(unsigned Id) {
  char Path[48], Text[256];
  format(Path, sizeof(Path), "/proc/self/task/%u/stat", Id);
  long End = os::readFile(Path, Text, sizeof(Text));
  if (failed(End))
    return End != -ENOENT && End != -ESRCH;
  while (End && Text[End - 1] != ')')
    --End;
  const char *Field = Text + End + 1;
  if (!End || *Field == 'Z' || *Field == 'X')
    return !End;
  for (unsigned I = 0; I < 6 && *Field; ++I)
    Field = findOrEnd(Field + 1, ' ');
  // These are PF_IO_WORKER, of io_uring, and PF_USER_WORKER, of vhost and KVM.
  constexpr uint64_t KernelWorker = 0x10 | 0x4000;
  if (!*Field)
    return true;
  return !(consumeNumber(++Field, 10) & KernelWorker);
}

/// Signals each thread that has not been signalled yet. Returns how many still
/// run, or an error.
static long signalThreads() {
  const long Folder = os::open("/proc/self/task", O_RDONLY | O_DIRECTORY);
  if (failed(Folder))
    return Folder;
  const ThreadId Self = ThreadId::current();
  long Running = 0, Size;
  bool SawSelf = false;
  alignas(dirent64) char Buffer[1024];
  while ((Size = os::readDirectory(Folder, Buffer, sizeof(Buffer))) > 0) {
    for (long At = 0; At < Size;) {
      const auto &Entry = *reinterpret_cast<dirent64 *>(Buffer + At);
      At += Entry.d_reclen;
      const char *Name = Entry.d_name;
      const unsigned Id = consumeNumber(Name, 10);
      SawSelf |= Id == unsigned(Self.Thread);
      if (!Id || Id == unsigned(Self.Thread) || Progress->Stopped.has(Id))
        continue;
      if (Progress->Signalled.has(Id)) {
        Running += runsOurCode(Id);
        continue;
      }
      ++Running;
      if (interrupt({Self.Process, Id}, Interrupt::StopTheWorld) != -EAGAIN)
        Progress->Signalled.add(Id);
    }
  }
  os::close(Folder);
  // A /proc that does not list this thread belongs to another PID namespace.
  return failed(Size) || !SawSelf ? -ESRCH : Running;
}

static const char *stopAll() {
  if (!(Progress =
            reinterpret_cast<ThreadSets *>(heap::mapPages(sizeof(ThreadSets)))))
    return "there is no memory for a scan";
  handleInterrupt(Interrupt::StopTheWorld, stopHere);
  __atomic_fetch_add(&Round, 1, __ATOMIC_SEQ_CST);
  constexpr uint64_t Timeout = 30 * Second;
  // A thread that exits can hide another from a listing, so two must agree.
  unsigned QuietListings = 0;
  for (uint64_t Waited = 0; Waited < Timeout;) {
    const long Running = signalThreads();
    if (failed(Running))
      return "a scan needs to read /proc/self/task";
    QuietListings = Running ? 0 : QuietListings + 1;
    if (QuietListings == 2)
      return nullptr;
    const uint64_t Pause =
        min(50 * Microsecond + Waited / 4, 100 * Millisecond);
    if (Running)
      os::sleepFor(Pause);
    Waited += Pause;
  }
  return "a thread does not stop for the scan";
}

StoppedWorld::StoppedWorld()
    : Mask(os::setSignalMask(AllSignals)), Failure(stopAll()) {}

StoppedWorld::~StoppedWorld() {
  if (Progress) {
    __atomic_fetch_add(&Round, 1, __ATOMIC_SEQ_CST);
    os::futexWake(&Round, INT_MAX);
    while (__atomic_load_n(&InHandler, __ATOMIC_SEQ_CST))
      os::yield();
    heap::unmapPages(uintptr_t(Progress), sizeof(ThreadSets));
  }
  Threads = nullptr;
  os::setSignalMask(Mask);
}

void StoppedWorld::forgetThreads() { InHandler = 0; }

const StoppedWorld::Thread *StoppedWorld::threads() const {
  return __atomic_load_n(&Threads, __ATOMIC_ACQUIRE);
}

} // namespace backstop::oscar
