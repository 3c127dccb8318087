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
#include "core/Options.h"
#include "os/Process.h"
#include "os/Random.h"
#include "os/Signals.h"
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

BACKSTOP_SEALED_AT_START_UP Sealed<ProcessState> traditional::Process;

static constexpr uintptr_t NoStack = 1;

/// How much of an unlimited main stack gets the compact shadow.
static constexpr uintptr_t LargestMainStack = uintptr_t(64) << 30;
/// Room for four million frames, for stacks that could hold more.
static constexpr uintptr_t LargestDefaultShadow = 64 << 20;

volatile ThreadState &traditional::thread() {
  return __backstop_shadowstack_own_thread;
}

__attribute__((noinline)) void traditional::startProcess() {
  ProcessState &State = Process.unseal();
  State.Mappings = Ledger::create();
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
/// stack's own size cannot overflow.
static size_t largestShadowFor(Range Stack) {
  size_t Size = options().ShadowStackKb
                    ? size_t(options().ShadowStackKb) * 1024
                    : min(Stack.size(), LargestDefaultShadow) + PageSize;
  return alignUp(Size, PageSize);
}

/// How much of its shadow \p Stack gets at a time. With the guard pages, the
/// first part takes a sixteenth of the address space that the stack does.
static size_t stepFor(Range Stack) {
  if (options().ShadowStackKb)
    return largestShadowFor(Stack);
  constexpr uintptr_t UsualStack = 8 << 20;
  const size_t Share = alignDown(min(Stack.size(), UsualStack) / 16, PageSize);
  return max<size_t>(Share, 3 * PageSize) - 2 * PageSize;
}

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

  // An earlier thread with the same storage may have ended unnoticed.
  Process->Mappings->forEachOf(uintptr_t(&Thread),
                               [](MappingRecord &Left) { Left.release(); });
  const size_t Largest = largestShadowFor(Positions);
  const Range Pages = mapGuarded(stepFor(Positions), Largest);
  auto *Stack = reinterpret_cast<CompactStack *>(Pages.Start + PageSize);
  Stack->Positions = Positions;
  Stack->End = reinterpret_cast<Entry *>(Pages.End - PageSize);
  Stack->Limit = reinterpret_cast<Entry *>(uintptr_t(Stack) + Largest);
  Stack->Record = &Process->Mappings->add(uintptr_t(&Thread), Pages);
  Stack->Bottom.Position = Positions.End;

  Thread.Floor = UINTPTR_MAX;
  Thread.ForeignStart = Positions.End;
  Thread.ForeignSize = -Positions.size();
  Thread.Top = encode(&Stack->Bottom);
  Thread.Stack = encode(Stack);
  releaseAtThreadExit();
}

/// A program may recover from running out of stack, but only if the signal is
/// not blocked. So this faults now if the steps that follow would.
__attribute__((noinline)) static void probeStack() {
  volatile char Room[1024];
  Room[0] = 0;
  // The compiler must keep the whole array.
  __asm__ volatile("" : : "r"(Room));
}

bool traditional::grow(CompactStack &Stack) {
  if (Stack.End == Stack.Limit)
    return false;
  probeStack();
  const SignalSet Blocked = os::setSignalMask(AllSignals);
  const size_t Size = min<size_t>(
      stepFor(Stack.Positions), uintptr_t(Stack.Limit) - uintptr_t(Stack.End));
  // A signal handler may have taken the last step just now.
  const bool HasGrown = !Size || growGuarded(Stack.Record->Pages, Size);
  if (HasGrown)
    Stack.End = reinterpret_cast<Entry *>(Stack.Record->Pages.End - PageSize);
  os::setSignalMask(Blocked);
  return HasGrown;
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

void traditional::detachStack(volatile ThreadState &Thread) {
  // In this order, a signal handler finds either all of the stack or none.
  Thread.Floor = UINTPTR_MAX;
  Thread.Stack = NoStack;
  Thread.Top = 0;
}

void traditional::releaseStack() {
  if (CompactStack *Stack = currentStack()) {
    detachStack(thread());
    Stack->Record->release();
  }
}
