//===- StandIns.cpp - Stand in for libc once faults give slots ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "services/mirror/StandIns.h"
#include "core/Faults.h"
#include "core/NewProgram.h"
#include "core/Print.h"
#include "core/Rebind.h"
#include "core/Sealed.h"
#include "core/SignalCalls.h"
#include "os/CallNumbers.h"
#include "services/mirror/FaultMask.h"
#include "services/mirror/MirrorExports.h"

using namespace backstop;

// Each function has its name, its stand-in, and any argument that this needs.
// clang-format off
#define FOR_EVERY_PROCESS(X)                                                   \
  X(siglongjmp, jump) X(longjmp, jump) X(_longjmp, jump)                       \
  X(__longjmp_chk, jump) X(setcontext, resume, 0) X(swapcontext, resume, 1)    \
  X(sigsuspend, wait, 0) X(ppoll, wait, 3) X(__ppoll_chk, wait, 3)             \
  X(pselect, wait, 5) X(epoll_pwait, wait, 4) X(epoll_pwait2, wait, 4)         \
  X(sighold, maskSignal, SIG_BLOCK) X(sigrelse, maskSignal, SIG_UNBLOCK)       \
  X(sigblock, changeShortMask, SIG_BLOCK)                                      \
  X(sigsetmask, changeShortMask, SIG_SETMASK)                                  \
  X(bsd_signal, setHandler) X(ssignal, setHandler)
// An executable's interposers do the work of these.
#define FOR_HOSTS(X)                                                           \
  X(sigprocmask, changeMask) X(pthread_sigmask, changeMask)                    \
  X(sigaction, setAction) X(signal, setHandler) X(sysv_signal, setHandlerOnce) \
  X(__sysv_signal, setHandlerOnce) X(syscall, callByNumber)
// clang-format on

namespace {
enum Function {
#define NUMBER(Name, ...) Libc_##Name,
  FOR_EVERY_PROCESS(NUMBER) FOR_HOSTS(NUMBER)
#undef NUMBER
      FunctionCount
};

/// Each of the functions takes up to six integers or pointers, but for syscall.
using AnyCall = long(long, long, long, long, long, long);

struct Functions {
  uintptr_t Addresses[FunctionCount];
};
} // namespace

BACKSTOP_SEALED_ON_DEMAND static Sealed<Functions> Originals;

template <typename Type = AnyCall> static Type *original(Function Which) {
  return reinterpret_cast<Type *>(Originals->Addresses[Which]);
}

// A mask may have been saved before faults gave slots, or set by the program.

template <Function Which> static void jump(sigjmp_buf Target, int Value) {
  if (sigset_t *Mask = libc::savedMaskOf(Target))
    __backstop_mirror_disguise_mask_v1(*Mask);
  [[clang::musttail]] return original<void(sigjmp_buf, int)>(Which)(Target,
                                                                    Value);
}

/// This leaves by a jump, so that libc saves the caller's own context.
template <Function Which, unsigned TargetIndex>
static int resume(ucontext_t *First, ucontext_t *Second) {
  __backstop_mirror_disguise_mask_v1(
      (TargetIndex ? Second : First)->uc_sigmask);
  [[clang::musttail]] return original<int(ucontext_t *, ucontext_t *)>(Which)(
      First, Second);
}

template <Function Which, unsigned MaskIndex>
static long wait(long A, long B, long C, long D, long E, long F) {
  long Args[] = {A, B, C, D, E, F};
  const TemporaryMask Mask(reinterpret_cast<const sigset_t *>(Args[MaskIndex]));
  Args[MaskIndex] = long(Mask.get());
  return original(Which)(Args[0], Args[1], Args[2], Args[3], Args[4], Args[5]);
}

template <Function Which>
static int changeMask(int How, const sigset_t *New, sigset_t *Old) {
  return __backstop_mirror_change_mask_v1(original<MaskFunction>(Which), How,
                                          New, Old);
}

template <Function, int How> static int maskSignal(int Signal) {
  return __backstop_mask_signal_v1(How, Signal);
}

template <Function, int How> static int changeShortMask(int Mask) {
  return __backstop_change_short_mask_v1(How, Mask);
}

template <Function Which>
static int setAction(int Signal, const SignalAction *New, SignalAction *Old) {
  return __backstop_sigaction_v1(original<SigactionFunction>(Which), Signal,
                                 New, Old);
}

template <Function Which>
static sighandler_t setHandler(int Signal, sighandler_t Handler) {
  return __backstop_signal_v1(original<SignalFunction>(Which), Signal, Handler);
}

template <Function>
static sighandler_t setHandlerOnce(int Signal, sighandler_t Handler) {
  return __backstop_sysv_signal_v1(Signal, Handler);
}

template <Function Which>
static long callByNumber(long Number, long A, long B, long C, long D, long E,
                         long F) {
  auto *Next = original<NumberedFunction>(Which);
  if (os::concernsFaults(Number, A))
    return __backstop_mirror_fault_call_v1(Next, Number, A, B, C, D, E);
  [[clang::musttail]] return Next(Number, A, B, C, D, E, F);
}

/// Whether the program's calls of \p Name go straight to \p Libc. If not, they
/// may come here already, by way of another mechanism or copy of the runtime.
static bool isDirect(const Exports &Libc, const char *Name, ModuleWalk Walk) {
  const uintptr_t Target = Exports::firstWith(Name, Walk).addressOf(Name);
  return Libc.segmentOf(reinterpret_cast<void *>(Target));
}

bool backstop::areStandInsBound() {
  const Exports Libc = Exports::ofLibc(chooseModuleWalk());
  return Libc && !Libc.segmentOf(
                     reinterpret_cast<void *>(Libc.addressOf("setcontext")));
}

bool backstop::bindStandIns(bool HasInterposers) {
  const ModuleWalk Walk = chooseModuleWalk();
  const Exports Libc = Exports::ofLibc(Walk);
  if (!Libc)
    return false;
  standInForProgramStarts();
#define ENTRY(Name, Kind, ...)                                                 \
  {#Name, uintptr_t(Kind<Libc_##Name __VA_OPT__(, ) __VA_ARGS__>)},
  StandIn List[] = {FOR_EVERY_PROCESS(ENTRY) FOR_HOSTS(ENTRY){
                        "sigset", uintptr_t(__backstop_sigset_v1)},
                    {"sigignore", uintptr_t(__backstop_sigignore_v1)}};
  static_assert(sizeof(List) / sizeof(*List) <= MaxStandIns);
#undef ENTRY
  Functions &Found = Originals.unseal();
  for (size_t I = 0; I < FunctionCount; ++I)
    Found.Addresses[I] = Libc.addressOf(List[I].Name);
  Originals.seal();

  const bool TakesMasks =
      !HasInterposers && isDirect(Libc, "sigprocmask", Walk);
  auto IsWanted = [&](size_t I) {
    // The split stack knows this function by its address, of which the program
    // may hold a copy.
    if (I == Libc_swapcontext)
      return !hook::IsOnReturnStack.first();
    if (I < Libc_sigprocmask || I >= FunctionCount)
      return true;
    // The other stand-ins for syscall look for other numbers.
    return !HasInterposers &&
           (I == Libc_syscall || isDirect(Libc, List[I].Name, Walk));
  };
  size_t Count = 0;
  for (size_t I = 0; I < sizeof(List) / sizeof(*List); ++I)
    if (IsWanted(I))
      List[Count++] = List[I];
  const long Error = rebindAtAnyTime(Libc, List, Count, Walk);
  if (Error)
    verbose(1, "libc's symbols cannot be changed: %s", describeError(Error));
  return TakesMasks && !Error;
}
