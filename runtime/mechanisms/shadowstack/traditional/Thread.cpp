//===- Thread.cpp - Start-up of the process and of threads ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The traditional layout uses neither %gs nor a large reservation, and does not
// need to see a thread being created.
//
//===----------------------------------------------------------------------===//

#include "mechanisms/shadowstack/traditional/Thread.h"
#include "arch/x86_64/CPU.h"
#include "core/Options.h"
#include "core/Print.h"
#include "os/Memory.h"
#include "os/Process.h"
#include "os/Random.h"
#include "os/Threads.h"
#include "services/mirror/Mirror.h"
#include "services/mirror/Segment.h"
#include "services/mirror/ThreadStack.h"

#include <sys/auxv.h>

using namespace backstop;
using namespace backstop::traditional;

static_assert(offsetof(ThreadState, Top) == BACKSTOP_THREAD_TOP);
static_assert(offsetof(ThreadState, Floor) == BACKSTOP_THREAD_FLOOR);
static_assert(offsetof(ThreadState, ForeignStart) ==
              BACKSTOP_THREAD_FOREIGN_START);
static_assert(offsetof(ThreadState, ForeignSize) ==
              BACKSTOP_THREAD_FOREIGN_SIZE);
static_assert(offsetof(TraditionalSecrets, PointerGuard) ==
              BACKSTOP_SECRETS_GUARD);
static_assert(offsetof(TraditionalSecrets, LooseRoot) ==
              BACKSTOP_SECRETS_LOOSE);
static_assert(offsetof(Entry, Value) == BACKSTOP_ENTRY_VALUE);
static_assert(offsetof(Entry, Position) == BACKSTOP_ENTRY_POSITION);
static_assert(sizeof(Entry) == BACKSTOP_ENTRY_SIZE);

extern "C" {

__attribute__((
    visibility("default"),
    tls_model(
        "initial-exec"))) __thread ThreadState __backstop_shadowstack_thread_v1;

/// The name above may be bound to another copy's state, but the modules that
/// call this copy use this one.
extern __thread ThreadState __backstop_shadowstack_own_thread
    __attribute__((alias("__backstop_shadowstack_thread_v1"),
                   visibility("hidden"), tls_model("initial-exec")));

void __backstop_shadowstack_begin_thread_keeping_vectors();
}

Sealed<ProcessState> traditional::Process;

static constexpr uintptr_t NoStack = 1;
static constexpr uintptr_t TiB = uintptr_t(1) << 40;

/// How much of an unlimited main stack gets the compact shadow.
static constexpr uintptr_t LargestMainStack = uintptr_t(64) << 30;
/// Room for four million frames, for stacks that could hold more.
static constexpr uintptr_t LargestDefaultShadow = 64 << 20;

volatile ThreadState &traditional::thread() {
  return __backstop_shadowstack_own_thread;
}

static uintptr_t mapOrDie(uintptr_t Hint, size_t Size) {
  long Start = os::map(Hint, Size, PROT_READ | PROT_WRITE, MAP_NORESERVE);
  if (failed(Start))
    fatal("shadow-setup-failed",
          "%zu KiB of shadow stack cannot be mapped: %s\nHINT: raise ulimit -v "
          "or the commit limit, or lower shadow_stack_kb in BACKSTOP_OPTIONS",
          Size / 1024, describeError(Start));
  os::advise(Start, Size, os::Advice::ExcludeFromDumps);
  os::advise(Start, Size, os::Advice::NoHugePages);
  return Start;
}

uintptr_t traditional::mapHidden(size_t Size) {
  uintptr_t Offset =
      __atomic_fetch_add(Process->NextPlace, Size, __ATOMIC_RELAXED);
  return mapOrDie(uintptr_t(Process->NextPlace) + Offset % TiB, Size);
}

__attribute__((noinline)) void traditional::startProcess() {
  ProcessState &State = Process.unseal();
  // Below 16 TiB, which leaves room for a mirror.
  uintptr_t Place = alignDown(TiB + Random().next() % (14 * TiB), PageSize);
  State.NextPlace = reinterpret_cast<uintptr_t *>(mapOrDie(Place, PageSize));
  *State.NextPlace = PageSize;
  LooseSlots::require(State.Secrets.LooseRoot, mapHidden);
  State.MainStackTop = getauxval(AT_RANDOM);
  // The top bit makes decoding a pointer carry, which the stubs test.
  State.Secrets.PointerGuard = Random().next() | uintptr_t(1) << 63;
  Process.seal();
}

static Range findStack() {
  Range Stack = findThreadStack();
  if (!Stack.empty() || !os::isMainThread())
    return Stack;
  const rlimit Limit = os::getLimit(RLIMIT_STACK, /*Fallback=*/0);
  uintptr_t Top = Process->MainStackTop;
  return {Top - min<uintptr_t>(Limit.rlim_cur, LargestMainStack), Top};
}

/// A frame takes at least as much stack as an entry does, so a shadow of the
/// stack's own size cannot overflow. Only the pages in use take memory.
static size_t shadowSizeFor(Range Stack) {
  size_t Size = options().ShadowStackKb
                    ? size_t(options().ShadowStackKb) * 1024
                    : min(Stack.size(), LargestDefaultShadow) + PageSize;
  return alignUp(Size, PageSize);
}

static Range mappingOf(const CompactStack &Stack) {
  return Range{uintptr_t(&Stack), uintptr_t(Stack.End)}.padded(PageSize);
}

static void unmap(const CompactStack &Stack) {
  Range Mapping = mappingOf(Stack);
  os::unmap(Mapping.Start, Mapping.size());
}

/// A thread whose end will go unnoticed leaves its stack in this loose slot,
/// for the next thread with the same descriptor to free. No frame has that
/// position, which lies above the address space.
static uintptr_t orphanPosition() { return arch::threadPointer() + 128 * TiB; }

extern "C" void __backstop_shadowstack_begin_thread(SavedRegisters *) {
  volatile ThreadState &Thread = thread();
  // A signal handler, or a malloc that libc calls, uses the loose slots until
  // the stack is ready. One that came just before this has done the work.
  uintptr_t Unset = 0;
  if (!__atomic_compare_exchange_n(&Thread.Stack, &Unset, NoStack, false,
                                   __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))
    return;
  Range Positions = findStack();
  if (Positions.empty())
    return;

  if (uintptr_t Orphan = looseSlots().take(orphanPosition()))
    unmap(*reinterpret_cast<CompactStack *>(Orphan));
  size_t Size = shadowSizeFor(Positions);
  uintptr_t Start = mapHidden(Size + 2 * PageSize) + PageSize;
  const uintptr_t Guards[] = {Start - PageSize, Start + Size};
  for (uintptr_t Guard : Guards)
    if (long Error = os::protect(Guard, PageSize, PROT_NONE))
      fatal("shadow-setup-failed",
            "a shadow stack's guard page cannot be made: %s\nHINT: raise "
            "vm.max_map_count, or run fewer threads",
            describeError(Error));
  auto *Stack = reinterpret_cast<CompactStack *>(Start);
  Stack->Positions = Positions;
  Stack->End = reinterpret_cast<Entry *>(Start + Size);
  Stack->Bottom.Position = Positions.End;

  Thread.Floor = UINTPTR_MAX;
  Thread.ForeignStart = Positions.End;
  Thread.ForeignSize = -Positions.size();
  Thread.Top = encode(&Stack->Bottom);
  Thread.Stack = encode(Stack);
  if (!releaseAtThreadExit())
    looseSlots().put(orphanPosition(), Start, mapHidden);
}

CompactStack *traditional::currentStack() {
  uintptr_t Encoded = thread().Stack;
  return Encoded > NoStack ? decode<CompactStack>(Encoded) : nullptr;
}

CompactStack *traditional::requireStack() {
  if (!thread().Stack) {
    __backstop_shadowstack_begin_thread_keeping_vectors();
    forgetOrigin(ThreadDepth);
  }
  return currentStack();
}

void traditional::releaseStack() {
  CompactStack *Stack = currentStack();
  if (!Stack)
    return;
  // In this order, a signal handler finds either all of the stack or none.
  thread().Floor = UINTPTR_MAX;
  thread().Stack = NoStack;
  thread().Top = 0;
  // The mirror may have arranged this call after the stack was noted as an
  // orphan.
  looseSlots().take(orphanPosition());
  unmap(*Stack);
}
