//===- AllowedRead.cpp - Faults of reads that were allowed ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A range check stands before an instruction or before a call to libc, and the
// thread's next fault tells which. An instruction is allowed one fault. A call
// is allowed any number, for as long as its return address stays on the stack.
//
//===----------------------------------------------------------------------===//

#include "mechanisms/xom/AllowedRead.h"
#include "core/Hooks.h"
#include "core/Options.h"
#include "mechanisms/xom/ProtectionKey.h"
#include "os/Peek.h"

namespace backstop::xom {
namespace {
struct AllowedRead {
  uintptr_t Address; ///< This is zero if no read is allowed.
  uintptr_t Sp;      ///< The checking function's data stack pointer.
  /// These describe the call to libc, once it has faulted.
  uintptr_t Slot, ReturnAddress, CallSite;
};
} // namespace

static __thread AllowedRead Current __attribute__((tls_model("initial-exec")));

void noteAllowedRead(uintptr_t Address, const Frame &Checker) {
  // With the key open this read does not fault, and a later one would take its
  // place.
  if (isKeyClosed())
    Current = {Address, Checker.dataSp(), 0, 0, 0};
}

/// Another mechanism may lead all calls to libc through one routine, so that
/// their return address does not tell them apart.
static uintptr_t callSiteOf(uintptr_t Slot) {
  auto *Identify = hook::IdentifyCallSite.first();
  return Identify ? Identify(Slot) : 0;
}

/// Finds the return address just below the checking function's frame. After a
/// tail call, it is that function's own.
static void findCall(Span Code, uintptr_t ReaderSp) {
  constexpr size_t Word = sizeof(uintptr_t), MaxSearch = 64 * Word;
  uintptr_t First = max(ReaderSp, Current.Sp - Word);
  for (uintptr_t Slot = First; Slot < First + MaxSearch; Slot += Word) {
    uintptr_t Value = peekOrZero(Slot);
    if (Code.contains(Value)) {
      Current.Slot = Slot;
      Current.ReturnAddress = Value;
      Current.CallSite = callSiteOf(Slot);
      return;
    }
  }
}

bool wasAllowed(uintptr_t Address, Response OnRead, const Frame &Reader) {
  // The record is writable, so it counts only where a read can pass at all.
  if (OnRead != Response::Recover && !hasViolationHandler())
    return false;
  // A module checks reads of its own code only.
  const Span Code = codeAround(Current.Address);
  bool Matches = Code.contains(Address);
  if (Matches && Current.Slot)
    Matches = Reader.dataSp() <= Current.Slot &&
              peekOrZero(Current.Slot) == Current.ReturnAddress &&
              callSiteOf(Current.Slot) == Current.CallSite;
  else if (Matches &&
           (Reader.dataSp() < Current.Sp || !Code.contains(Reader.Pc)))
    findCall(Code, Reader.dataSp());
  if (!Matches || !Current.Slot)
    Current.Address = 0;
  return Matches;
}

} // namespace backstop::xom
