//===- Keys.cpp - Draw the keys of return addresses -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The places are found by their bytes, since a list of them would tell a reader
// where the functions and their exits are. A function's entry comes first in
// it.
//
//===----------------------------------------------------------------------===//

#include "common/FrameRule.h"
#include "common/Print.h"
#include "common/ReturnKeys.h"
#include "common/Settings.h"
#include "common/Syscall.h"
#include "diversify/Interface.h"
#include "xom/Interface.h"

#include <sys/mman.h>

using namespace backstop;

namespace {
/// Each key has to stand alone, so all come from the kernel.
class KeySource {
public:
  ~KeySource() {
    for (volatile uint64_t &Key : Keys)
      Key = 0;
  }

  uint64_t next() {
    if (!Left)
      refill();
    return makeKey(Keys[--Left]);
  }

private:
  void refill() {
    long Result;
    do
      Result = sys(SYS_getrandom, Keys, sizeof(Keys), 0);
    while (Result == -EINTR);
    if (Result != sizeof(Keys))
      fatal("cannot-draw-keys", "getrandom failed: %s", describeError(Result));
    Left = sizeof(Keys) / sizeof(*Keys);
  }

  /// The most that getrandom always gives whole.
  uint64_t Keys[32];
  size_t Left = 0;
};
} // namespace

static void protect(uintptr_t Start, uintptr_t End, int How) {
  if (long Error = sys(SYS_mprotect, Start, End - Start, How))
    fatal("cannot-draw-keys",
          "the keys are written into the code, but mprotect failed: %s\n"
          "HINT: where code may never be written, use "
          "-fsanitize-diversify-returns=decoy.",
          describeError(Error));
}

void __backstop_diversify_draw_keys_v1(uintptr_t Start, uintptr_t End,
                                       char **Envp) {
  initCommon(Envp);
  // A handler could be among the functions.
  const SignalSet Mask = setSignalMask(AllSignals);
  const bool WasOpen = __backstop_xom_set_access_v1(true);
  protect(Start, End, PROT_READ | PROT_WRITE);
  KeySource Source;
  uint64_t Key = 0;
  for (auto *Code = reinterpret_cast<uint8_t *>(Start);
       uintptr_t(Code) + KeyPlaceSize <= End; ++Code) {
    KeyPlace Place = emptyPlaceAt(Code);
    if (Place == KeyPlace::Entry)
      Key = Source.next();
    if (Place != KeyPlace::None)
      __builtin_memcpy(Code + KeyOffset, &Key, sizeof(Key));
  }
  protect(Start, End, PROT_READ | PROT_EXEC);
  __backstop_xom_set_access_v1(WasOpen);
  setSignalMask(Mask);
}

unsigned __backstop_diversify_find_frame_v1(const void *Entry, uintptr_t Pc,
                                            intptr_t *Offset) {
  FrameRule Rule;
  if (!readFrameRule(uintptr_t(Entry), Pc, Rule))
    return NoRegister;
  *Offset = Rule.CfaOffset;
  return Rule.CfaBase;
}
