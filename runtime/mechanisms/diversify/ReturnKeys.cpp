//===- ReturnKeys.cpp - Draw the keys of return addresses -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// No function of the module may be running when its keys change, and by the
// time of its constructors another module's thread can be in one. So the keys
// are drawn by an ifunc resolver, while the loader relocates the module. That
// can use nothing from another module, so the constructor reports a failure.
//
// The places are found by their bytes, since a list of them would tell a reader
// where the functions and their exits are. A function's entry comes first in
// it.
//
//===----------------------------------------------------------------------===//

#include "abi/ReturnKeys.h"
#include "core/StartUp.h"
#include "mechanisms/diversify/DiversifyExports.h"
#include "os/Memory.h"
#include "os/Random.h"

using namespace backstop;

#pragma GCC visibility push(hidden)
extern "C" uint8_t __backstop_diversify_start[], __backstop_diversify_end[];
#pragma GCC visibility pop

/// These record the step that failed, and its error.
static KeyStep FailedStep;
static long Failure;

static bool succeeds(KeyStep Step, long Result) {
  if (!failed(Result))
    return true;
  FailedStep = Step;
  Failure = Result;
  return false;
}

namespace {
/// Each key has to stand alone, so all come from the kernel.
class KeySource {
public:
  ~KeySource() {
    for (volatile uint64_t &Key : Keys)
      Key = 0;
  }

  /// Gives zero if the kernel has no random bytes for us.
  uint64_t next() { return Left || refill() ? makeKey(Keys[--Left]) : 0; }

private:
  bool refill() {
    long Result;
    do
      Result = os::getRandom(Keys, sizeof(Keys), /*MayBlock=*/true);
    while (Result == -EINTR);
    if (!succeeds(KeyStep::GetRandom,
                  Result < 0 || Result == sizeof(Keys) ? Result : -EIO))
      return false;
    Left = sizeof(Keys) / sizeof(*Keys);
    return true;
  }

  /// The most that getrandom always gives whole.
  uint64_t Keys[32];
  size_t Left = 0;
};
} // namespace

static bool protectCode(int How) {
  const uintptr_t Start = uintptr_t(__backstop_diversify_start);
  return succeeds(
      KeyStep::ProtectCode,
      os::protect(Start, uintptr_t(__backstop_diversify_end) - Start, How));
}

static void writeKeys() {
  KeySource Source;
  uint64_t Key = 0;
  for (uint8_t *Code = __backstop_diversify_start;
       uintptr_t(Code) + KeyPlaceSize <= uintptr_t(__backstop_diversify_end);
       ++Code) {
    KeyPlace Place = emptyPlaceAt(Code);
    if (Place == KeyPlace::Entry)
      Key = Source.next();
    if (Place != KeyPlace::None)
      __builtin_memcpy(Code + KeyOffset, &Key, sizeof(Key));
  }
}

static void requireKeys() {
  if (Failure)
    __backstop_diversify_report_no_keys_v1(FailedStep, Failure);
}

extern "C" auto __backstop_diversify_draw_keys() -> void (*)() {
  // The first call changes nothing. Where it fails, the code could not be made
  // to run again, and something may have to run before the failure is reported.
  if (protectCode(PROT_READ | PROT_EXEC) &&
      protectCode(PROT_READ | PROT_WRITE)) {
    writeKeys();
    protectCode(PROT_READ | PROT_EXEC);
  }
  return requireKeys;
}

extern "C" void __backstop_diversify_require_keys()
    __attribute__((ifunc("__backstop_diversify_draw_keys")));

extern "C" void __backstop_diversify_init_xor_v2(int, char **, char **Envp) {
  __backstop_diversify_start_v1(Envp);
  __backstop_diversify_require_keys();
}

/// Lets reports decrypt return addresses before any constructor has run.
BACKSTOP_START_UP_STEP(OtherMechanisms, startDecryption) {
  __backstop_diversify_start_v1(Envp);
}
