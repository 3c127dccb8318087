//===- LostFaults.cpp - Faults that cannot reach the runtime --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mechanisms/xom/LostFaults.h"
#include "core/Exports.h"
#include "mechanisms/xom/Constants.h"
#include "mechanisms/xom/ProtectionKey.h"

using namespace backstop;
using namespace backstop::xom;

// A write to these can reveal constants early or late, but nothing else.
static bool IsExpected, AreAllRevealed;

static void reveal(uintptr_t Header) { revealAllConstants(Image::at(Header)); }

void xom::expectLostFaults() {
  // Another thread may be halfway through, so only the end of the work counts.
  if (__atomic_load_n(&AreAllRevealed, __ATOMIC_ACQUIRE))
    return;
  __atomic_store_n(&IsExpected, true, __ATOMIC_SEQ_CST);
  forEachModuleWithConstants(reveal);
  __atomic_store_n(&AreAllRevealed, true, __ATOMIC_RELEASE);
}

void __backstop_xom_expect_lost_faults_v1() { expectLostFaults(); }

static bool makesUnseenCalls(const Exports &Module) {
  bool Found = false;
  Module.forEachReference([&](const char *Name, uintptr_t) {
#define UNSEEN_CALL(Function) Found |= stringsEqual(Name, #Function);
#include "mechanisms/xom/UnseenCalls.def"
    // A static executable has these whenever it has signal().
    Found |= stringsEqual(Name, "bsd_signal") || stringsEqual(Name, "ssignal");
  });
  return Found;
}

void xom::prepareForLostFaults(uintptr_t Header, unsigned Needs) {
  static bool HasSearchedAll;
  if (__atomic_load_n(&IsExpected, __ATOMIC_SEQ_CST)) {
    if (mayRevealConstants(Needs))
      reveal(Header);
    return;
  }
  if (HasSearchedAll ? makesUnseenCalls(Exports::around(Header))
                     : bool(Exports::firstWhere(makesUnseenCalls)))
    expectLostFaults();
  HasSearchedAll = true;
}

void __backstop_xom_note_library_v1(const void *Code) {
  if (codeKey() && !__atomic_load_n(&IsExpected, __ATOMIC_SEQ_CST) &&
      makesUnseenCalls(Exports::around(uintptr_t(Code))))
    expectLostFaults();
}
