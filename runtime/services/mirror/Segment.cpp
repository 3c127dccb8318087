//===- Segment.cpp - The %gs base -----------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The FSGSBASE instructions are used where they exist, so that threads start
// and end without arch_prctl, which a seccomp filter may forbid by then. A
// program that takes %gs after start-up is noticed if it goes through an
// executable's arch_prctl, or does so in code that the compiler protects.
//
//===----------------------------------------------------------------------===//

#include "services/mirror/Segment.h"
#include "arch/x86_64/CPU.h"
#include "core/Print.h"
#include "os/x86_64/Segment.h"
#include "services/mirror/Process.h"

using namespace backstop;

BACKSTOP_ALWAYS_WRITTEN static bool HasInstructions;

static uintptr_t readBase() {
  // A sandbox that refuses the base may have a use of its own for it.
  if (Process->BaseError)
    return 0;
  return HasInstructions ? arch::readGsBase() : askForBase();
}

[[noreturn]] static void reportTaken(const char *How, uintptr_t Base) {
  fatal("gs-in-use",
        "the program %s the %%gs base to 0x%lx, but the mirror needs "
        "%%gs\nHINT: stop it from using %%gs, or protect the code in this "
        "process with -fsanitize=shadowstack "
        "-fsanitize-shadowstack-layout=traditional instead",
        How, Base);
}

void backstop::detectSegmentInstructions() {
  HasInstructions = os::allowsSegmentInstructions();
}

uintptr_t backstop::currentOrigin() {
  const uintptr_t Base = readBase();
  if (Base && !isOrigin(Base))
    reportTaken("has set", Base);
  return Base;
}

uintptr_t backstop::processOrigin() {
  if (uintptr_t Origin = Process->RecordedOrigin)
    return Origin;
  return currentOrigin();
}

[[noreturn]] static void reportUnavailable(long Error) {
  fatal("gs-unavailable",
        "the %%gs base cannot be set: %s\nHINT: build with "
        "-fsanitize-shadowstack-layout=traditional, which does without it, or "
        "have the sandbox allow arch_prctl(ARCH_SET_GS)",
        Error == -ENOSYS ? "it does not keep its value" : describeError(Error));
}

void backstop::provideBase() {
  const uintptr_t Origin = Process->RecordedOrigin, Present = currentOrigin();
  if (Origin && Present && Present != Origin)
    fatal(
        "shadow-setup-failed",
        "two copies of the runtime have each made a mirror\nHINT: mount /proc "
        "and allow memfd_create, or load protected libraries from one thread");
  if (Process->BaseError || Present)
    return;
  if (!Origin)
    fatal("gs-in-use",
          "the %%gs base has been cleared, so this thread cannot find the "
          "mirror\nHINT: nothing in a process with protected code may set "
          "%%gs, or start threads behind libc's back before that code loads");
  long Error = 0;
  if (HasInstructions)
    arch::writeGsBase(Origin);
  else
    Error = os::setGsBase(Origin);
  if (readBase() != Origin)
    reportUnavailable(Error ? Error : -ENOSYS);
}

void __backstop_mirror_require_segment_v1() {
  if (Process->BaseError)
    reportUnavailable(Process->BaseError);
}

BaseState backstop::classifyBase() {
  const uintptr_t Base = readBase();
  if (isOrigin(Base))
    return BaseState::Mirror;
  return Base ? BaseState::Foreign : BaseState::Unset;
}

void backstop::requireBase() {
  if (Process->HasMirror && classifyBase() != BaseState::Mirror)
    reportTaken("has set", readBase());
  forgetOrigin(ThreadDepth);
}

long __backstop_mirror_arch_prctl_v1(int Code, uintptr_t Address) {
  if (os::setsGsBase(Code) && !runsWithoutMirror())
    reportTaken("tries to set", Address);
  return os::archPrctl(Code, Address);
}
