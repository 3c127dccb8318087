//===- Resume.cpp - A handler's changes to its context --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Stub.S takes over most registers from the handler's copy. This decides about
// those that steer protected code, where a change by a plain store cannot be
// told from corruption.
//
//===----------------------------------------------------------------------===//

#include "core/FrameRule.h"
#include "core/Print.h"
#include "core/Report.h"
#include "mechanisms/splitstack/signals/KernelStack.h"
#include "mechanisms/splitstack/signals/Relay.h"
#include "os/Peek.h"
#include "os/Signals.h"

using namespace backstop;
using namespace backstop::splitstack;

namespace {
struct GuardedRegister {
  int Index;
  char Name[24];
};
} // namespace

/// Stub.S has the same list.
static constexpr GuardedRegister Guarded[] = {{REG_RIP, "rip"},
                                              {REG_RSP, "rsp"},
                                              {REG_R14, "r14"},
                                              {REG_CSGSFS, "code segment"}};

/// Tells a library's toggled code, which Deliver.cpp cannot afford to look for.
/// Only its unwind rules give the caller's r14 as a value.
__attribute__((noinline)) static bool hasSplitStackRules(uintptr_t Pc) {
  // A JIT may come here often, and this answers it without a system call.
  uintptr_t Object[32];
  if (relay().FindObject && relay().FindObject(Pc, Object))
    return false;
  FrameRule Rule;
  return findFrameRule(Pc, Rule) && !Rule.IsSignalFrame &&
         Rule.R14.Kind == RegisterRule::IsExpression;
}

static void reportMismatch(const Delivery &Ended, GuardedRegister Register) {
  const greg_t &Found = Ended.Copy->Machine.gregs[Register.Index];
  Violation What = {};
  What.Kind = "signal-frame-mismatch";
  What.Subject = Register.Name;
  What.Address = uintptr_t(&Found);
  What.Expected = Ended.Context.Machine.gregs[Register.Index];
  What.Found = Found;
  What.Describe = [](const Violation &What, unsigned Thread, char *Line,
                     size_t Size) {
    format(Line, Size,
           "Overwritten %s of a signal frame in thread T%u: expected %p, "
           "found %p",
           What.Subject, Thread, reinterpret_cast<void *>(What.Expected),
           reinterpret_cast<void *>(What.Found));
  };
  What.Related = What.Found;
  What.RelatedTitle = "The found address points to";
  What.Hint = "if the handler means to change it, call "
              "__backstop_set_signal_pc or __backstop_set_signal_sp from "
              "<backstop/backstop.h>.";
  What.Site = Frame::from(Ended.Context.Machine);
  reportViolation(What);
}

/// Called if a guarded register has changed, or an alternate stack may have.
extern "C" void __backstop_relay_settle(KernelContext &Copy) {
  Delivery &Ended = deliveryOf(&Copy);
  greg_t *Trusted = Ended.Context.Machine.gregs;
  bool MayChange = relay().Guarded.empty();
  for (const GuardedRegister &Register : Guarded) {
    greg_t Found = Copy.Machine.gregs[Register.Index];
    if (Found == Trusted[Register.Index])
      continue;
    if (!MayChange &&
        (Ended.IsProtected || hasSplitStackRules(Trusted[REG_RIP])))
      reportMismatch(Ended, Register);
    MayChange = true;
    Trusted[Register.Index] = Found;
  }
  if (arch::runsOnValgrind())
    fatal("unsupported-environment",
          "under Valgrind a signal handler cannot return, because the split "
          "stack moves its frame\nHINT: build with -fsanitize=shadowstack");
  if (Ended.StackChanges !=
      __atomic_load_n(&__backstop_relay_stack_changes, __ATOMIC_RELAXED)) {
    // Until rt_sigreturn, since the stack may still be in use.
    os::setSignalMask(AllSignals);
    setProgramStack(Ended.ProgramStack);
  }
}

void splitstack::acceptRegister(void *Context, int Index, uintptr_t Value) {
  if (!relay().Origin)
    return;
  // The kernel may have entered the handler directly.
  Delivery &Running = deliveryOf(Context);
  if (peekOrZero(uintptr_t(&Running.Copy)) == uintptr_t(Context))
    Running.Context.Machine.gregs[Index] = greg_t(Value);
}
