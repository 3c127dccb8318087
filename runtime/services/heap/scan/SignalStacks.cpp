//===- SignalStacks.cpp - Room for the signal that stops a thread ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "services/heap/scan/SignalStacks.h"
#include "core/Hooks.h"
#include "os/Lock.h"
#include "os/Memory.h"
#include "os/Peek.h"
#include "services/heap/Fork.h"
#include "services/heap/Pages.h"
#include "services/heap/scan/PendingSignals.h"

#include <pthread.h>

namespace backstop::heap {

namespace {
/// Tells what the program's own alternate stack has room for.
enum Room : uint8_t { StopAndHandler, StopAlone, Nothing };
} // namespace

/// This is enough for the largest frame that a program gets without asking for
/// more registers, and for the handler of a stop.
constexpr size_t StopSize = 8 << 10;

static bool IsWatching;
static pthread_key_t ExitKey;

/// Guards the two variables below.
static Lock PoolLock;
static SignalStack *Free;
static size_t StackCount;

/// Counts the threads that have each kind of room, except for the first.
static unsigned ThreadsWith[Nothing + 1];

static thread_local SignalStack *Own;
static thread_local Room OwnRoom;

static bool isInCharge() { return IsWatching && !hook::MakeSignalCall.first(); }

/// Threads are bounded by the limit on mappings. So stacks are mapped in
/// growing batches, and only the first have guards that cost a mapping.
static void growPool() {
  constexpr size_t MaxMappedGuards = 512;
  // The program's handlers with SA_ONSTACK run on these stacks too.
  const size_t Size = ~addressSpaceLimit() ? 36 << 10 : 1028 << 10;
  const size_t Count = 1 + StackCount / 8;
  const uintptr_t Start = mapPages(Count * Size);
  if (!Start)
    return;
  os::advise(Start, Count * Size, os::Advice::NoHugePages);
  for (uintptr_t Guard = Start; Guard < Start + Count * Size; Guard += Size) {
    if (StackCount++ < MaxMappedGuards)
      os::protect(Guard, PageSize, PROT_NONE);
    else
      installMarkers(Guard, PageSize);
    auto *New = reinterpret_cast<SignalStack *>(Guard + Size) - 1;
    New->Memory = {reinterpret_cast<void *>(Guard + PageSize), 0,
                   Size - PageSize - sizeof(SignalStack)};
    New->NextFree = Free;
    Free = New;
  }
}

SignalStack *takeSignalStack() {
  SignalStack *Taken = nullptr;
  if (isInCharge())
    changeAlone(PoolLock, [&] {
      // A child may not have taken the addresses of its heap yet.
      if (!Free && isHeapProcess())
        growPool();
      if ((Taken = Free))
        Free = Taken->NextFree;
    });
  if (Taken)
    for (auto *Note : hook::NoteStack)
      Note(Taken->Memory.ss_sp, Taken->Memory.ss_size);
  return Taken;
}

void returnSignalStack(SignalStack &Stack) {
  Stack.Argument = nullptr;
  changeAlone(PoolLock, [&] {
    Stack.NextFree = Free;
    Free = &Stack;
  });
}

static stack_t presentStack() {
  stack_t Present = {};
  os::changeSignalStack(nullptr, &Present);
  return Present;
}

static bool isHidden(const stack_t &Stack) {
  return Own && Stack.ss_sp == Own->Memory.ss_sp;
}

void adoptSignalStack(SignalStack &Stack) {
  // A scan would find it.
  Stack.Argument = nullptr;
  if (Own || pthread_setspecific(ExitKey, &ExitKey))
    return returnSignalStack(Stack);
  Own = &Stack;
  if (presentStack().ss_flags & SS_DISABLE)
    os::changeSignalStack(&Stack.Memory, nullptr);
}

void provideSignalStack() {
  if (SignalStack *New = Own ? nullptr : takeSignalStack())
    adoptSignalStack(*New);
}

static void noteRoom(Room New) {
  if (New)
    __atomic_add_fetch(&ThreadsWith[New], 1, __ATOMIC_SEQ_CST);
  if (OwnRoom)
    __atomic_sub_fetch(&ThreadsWith[OwnRoom], 1, __ATOMIC_SEQ_CST);
  OwnRoom = New;
}

static constexpr stack_t NoStack = {nullptr, SS_DISABLE, 0};

/// Scans would take what the thread's stops have left for pointers.
static void wipe(const stack_t &Stack) {
  const uintptr_t Start = uintptr_t(Stack.ss_sp);
  const size_t Pages = alignDown(Stack.ss_size, PageSize);
  const size_t Wiped = releasePages(Start, Pages) ? Pages : 0;
  __builtin_memset(reinterpret_cast<void *>(Start + Wiped), 0,
                   Stack.ss_size - Wiped);
}

static void onThreadExit(void *) {
  noteRoom(StopAndHandler);
  if (!Own || (isHidden(presentStack()) &&
               failed(os::changeSignalStack(&NoStack, nullptr))))
    return;
  wipe(Own->Memory);
  returnSignalStack(*Own);
  Own = nullptr;
}

void watchSignalStacks() {
  IsWatching = !pthread_key_create(&ExitKey, onThreadExit);
  addHooks({{hook::IsHiddenStack, isHidden},
            {hook::CreatingThread, provideSignalStack},
            {hook::ThreadStarted, provideSignalStack}});
}

/// The kernel would refuse to replace the hidden stack while a handler is on
/// it.
static long replaceStack(const stack_t &Present, const stack_t &New) {
  if (!isHidden(Present) || !(Present.ss_flags & SS_ONSTACK))
    return os::changeSignalStack(&New, nullptr);
  const SignalSet Mask = os::setSignalMask(AllSignals);
  const long Error = os::replaceSignalStack(New, uintptr_t(Own + 1));
  os::setSignalMask(Mask);
  return Error;
}

static Room roomIn(const stack_t &Stack) {
  if (Stack.ss_flags & SS_DISABLE || Stack.ss_size >= 2 * StopSize)
    return StopAndHandler;
  return Stack.ss_size >= StopSize ? StopAlone : Nothing;
}

int changeSignalStack(decltype(sigaltstack) *Original, const stack_t *New,
                      stack_t *Old) {
  stack_t Wanted = {};
  if (!isInCharge() || (New && !peek(uintptr_t(New), Wanted)))
    return Original(New, Old);
  const stack_t Present = presentStack();
  if (New) {
    const bool Disables = (Wanted.ss_flags & INT32_MAX) == SS_DISABLE;
    if (const long Error =
            replaceStack(Present, Disables && Own ? Own->Memory : Wanted))
      return setErrno(Error);
    noteRoom(roomIn(Wanted));
    if (OwnRoom)
      pthread_setspecific(ExitKey, &ExitKey);
  }
  if (Old && Original(nullptr, Old))
    return -1;
  if (Old)
    *Old = isHidden(Present) ? NoStack : Present;
  return 0;
}

static bool hasOtherThreadWith(Room Kind) {
  return __atomic_load_n(&ThreadsWith[Kind], __ATOMIC_SEQ_CST) >
         (OwnRoom == Kind);
}

bool isAnySignalStackTooSmall() {
  // Most programs have such a stack only to say their last words on.
  constexpr SignalSet Crashes = signalBit(SIGSEGV) | signalBit(SIGBUS) |
                                signalBit(SIGILL) | signalBit(SIGFPE) |
                                signalBit(SIGABRT) | signalBit(SIGTRAP) |
                                signalBit(SIGSYS);
  return hasOtherThreadWith(Nothing) || (hasOtherThreadWith(StopAlone) &&
                                         handledSignals(SA_ONSTACK) & ~Crashes);
}

void forgetOtherSignalStacks() {
  ThreadsWith[StopAlone] = OwnRoom == StopAlone;
  ThreadsWith[Nothing] = OwnRoom == Nothing;
}

} // namespace backstop::heap
