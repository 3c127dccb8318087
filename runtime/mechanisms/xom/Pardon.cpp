//===- Pardon.cpp - One response to a read that is stopped twice ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A check stands before an instruction or before a call to libc. The thread's
// next fault tells which. The instruction uses the pardon up; the call keeps it
// for as long as its return address stays on the stack.
//
//===----------------------------------------------------------------------===//

#include "mechanisms/xom/Pardon.h"
#include "core/Settings.h"
#include "mechanisms/xom/Keys.h"
#include "os/Peek.h"

namespace backstop::xom {
namespace {
struct Pardon {
  uintptr_t Address; ///< Zero if there is none.
  uintptr_t Sp;      ///< On the data stack.
  /// Of the call, once it has faulted.
  uintptr_t Slot, ReturnAddress, CallSite;
};
} // namespace

static __thread Pardon Current __attribute__((tls_model("initial-exec")));

void pardon(uintptr_t Address, const Frame &Checker) {
  // An open key would leave the pardon for some later read.
  if (isKeyClosed())
    Current = {Address, Checker.dataSp(), 0, 0, 0};
}

/// Split-stack code makes all its calls to libc through one routine. The
/// address that tells them apart is on top of the return stack, which that has
/// parked.
static uintptr_t splitCallSite(uintptr_t Slot) {
  uintptr_t Origin = returnStackOrigin();
  uintptr_t Parked = Origin ? peekOrZero(Origin + Slot / 2 + sizeof(Slot)) : 0;
  if (!isInReturnStacks(Parked))
    return 0;
  // A large frame's calls go through one more routine, which moves that stack.
  uintptr_t Before = peekOrZero(Parked + sizeof(Slot));
  return peekOrZero(Parked) +
         (isInReturnStacks(Before) ? peekOrZero(Before) : 0);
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
      Current.CallSite = splitCallSite(Slot);
      return;
    }
  }
}

bool isPardoned(uintptr_t Address, Response OnRead, const Frame &Reader) {
  // The record is writable, so it counts only where a read can pass at all.
  if (OnRead != Response::Recover && !settings().Handler)
    return false;
  // A module checks reads of its own code only.
  const Span Code = codeAround(Current.Address);
  bool Matches = Code.contains(Address);
  if (Matches && Current.Slot)
    Matches = Reader.dataSp() <= Current.Slot &&
              peekOrZero(Current.Slot) == Current.ReturnAddress &&
              splitCallSite(Current.Slot) == Current.CallSite;
  else if (Matches &&
           (Reader.dataSp() < Current.Sp || !Code.contains(Reader.Pc)))
    findCall(Code, Reader.dataSp());
  if (!Matches || !Current.Slot)
    Current.Address = 0;
  return Matches;
}

} // namespace backstop::xom
