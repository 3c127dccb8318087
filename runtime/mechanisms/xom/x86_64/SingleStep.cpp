//===- SingleStep.cpp - Letting one instruction read code -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Signals other than faults are blocked for the step, so that no handler sees
// the context with the key open, or starts a step of its own.
//
//===----------------------------------------------------------------------===//

#include "mechanisms/xom/SingleStep.h"
#include "arch/x86_64/KeyRights.h"
#include "core/Faults.h"
#include "mechanisms/xom/ProtectionKey.h"
#include "os/Signals.h"

namespace backstop::xom {
namespace {
struct Step {
  greg_t Pc; ///< Zero if there is no step.
  SignalSet Mask;
  bool WasTracing;
};
} // namespace

static __thread Step Current __attribute__((tls_model("initial-exec")));

constexpr greg_t TrapFlag = 0x100;

uint32_t *savedRights(ucontext_t &Context) {
  constexpr unsigned Component = 9;
  constexpr size_t DescriptionAt = 464, HeaderAt = 512;
  auto *Area = reinterpret_cast<char *>(Context.uc_mcontext.fpregs);
  if (!Area)
    return nullptr;
  auto &Description = *reinterpret_cast<_fpx_sw_bytes *>(Area + DescriptionAt);
  if (Description.magic1 != FP_XSTATE_MAGIC1 ||
      !(Description.xstate_bv >> Component & 1))
    return nullptr;
  unsigned Size, Offset, Ecx, Edx;
  __cpuid_count(0xd, Component, Size, Offset, Ecx, Edx);
  // Without this bit, all keys would come back open.
  *reinterpret_cast<uint64_t *>(Area + HeaderAt) |= 1U << Component;
  return reinterpret_cast<uint32_t *>(Area + Offset);
}

static bool isStepping(const ucontext_t &Context) {
  return Context.uc_mcontext.gregs[REG_EFL] & TrapFlag && Current.Pc;
}

static void endStep(ucontext_t &Context) {
  if (uint32_t *Rights = savedRights(Context))
    *Rights |= denyAccess(codeKey());
  if (!Current.WasTracing)
    Context.uc_mcontext.gregs[REG_EFL] &= ~TrapFlag;
  signalMaskOf(Context) = Current.Mask;
  Current.Pc = 0;
}

static bool filterTrap(siginfo_t &Info, ucontext_t &Context) {
  if (Info.si_code != TRAP_TRACE || !isStepping(Context))
    return false;
  // A string instruction traps after each repetition.
  if (Context.uc_mcontext.gregs[REG_RIP] == Current.Pc)
    return true;
  endStep(Context);
  return !Current.WasTracing;
}

bool stepWithKeyOpen(ucontext_t &Context) {
  uint32_t *Rights = savedRights(Context);
  if (!Rights)
    return false;
  claimSignal(SIGTRAP, filterTrap);
  greg_t *Registers = Context.uc_mcontext.gregs;
  SignalSet &Mask = signalMaskOf(Context);
  Current = {Registers[REG_RIP], Mask, (Registers[REG_EFL] & TrapFlag) != 0};
  Mask |= ~(signalBit(SIGSEGV) | signalBit(SIGBUS) | signalBit(SIGFPE));
  Mask &= ~signalBit(SIGTRAP);
  Registers[REG_EFL] |= TrapFlag;
  *Rights &= ~denyAccess(codeKey());
  return true;
}

bool cancelStep(ucontext_t &Context) {
  if (!isStepping(Context))
    return false;
  endStep(Context);
  return true;
}

} // namespace backstop::xom
