//===- KeyFault.cpp - Faults on code that a key hides ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Decides what a fault is: a read to report, one that a range check has already
// let pass, the system unwinder's probe, a read of a constant, or the program's
// own business.
//
//===----------------------------------------------------------------------===//

#include "mechanisms/xom/KeyFault.h"
#include "arch/x86_64/Context.h"
#include "mechanisms/xom/AllowedRead.h"
#include "mechanisms/xom/CodeRead.h"
#include "mechanisms/xom/Constants.h"
#include "mechanisms/xom/ProtectionKey.h"
#include "mechanisms/xom/SignalMask.h"
#include "mechanisms/xom/SingleStep.h"
#include "mechanisms/xom/UnwinderProbe.h"
#include "os/Signals.h"

using namespace backstop;
using namespace backstop::xom;

/// Returns false if the fault is not a read of hidden code.
static bool answerRead(siginfo_t &Info, ucontext_t &Context) {
  const uintptr_t Address = uintptr_t(Info.si_addr);
  if (cancelStep(Context) || Info.si_code != SEGV_PKUERR ||
      !isHiddenCode(Address))
    return false;
  // Another thread is about to find the key's number, so the read is retried.
  if (!codeKey())
    return true;
  if (int(Info.si_pkey) != codeKey())
    return false;
  if (arch::isWriteFault(Context.uc_mcontext)) {
    Info.si_code = SEGV_ACCERR; // As without the key.
    return false;
  }
  if (skipUnwinderProbe(Context))
    return true;
  const Frame Reader = Frame::from(Context.uc_mcontext);
  if (uintptr_t Header = headerIfConstantsAllowed(Address);
      Header && revealConstant(Image::at(Header), Address, Reader.Pc))
    return true;

  Response OnRead = responseAt(Address);
  if (OnRead == Response::Trap) {
    os::setSignalMask(signalMaskOf(Context));
    __builtin_trap();
  }
  if (!wasAllowed(Address, OnRead, Reader))
    reportRead(Address, OnRead, Reader);
  return stepWithKeyOpen(Context);
}

bool xom::filterKeyFault(siginfo_t &Info, ucontext_t &Context) {
  return answerRead(Info, Context) || withholdMaskedSignal(Info, Context);
}
