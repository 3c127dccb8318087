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
#include "services/mirror/Provisional.h"

#include <sys/auxv.h>

using namespace backstop;

BACKSTOP_ALWAYS_WRITTEN static bool HasInstructions;

static uintptr_t readBase() {
  uintptr_t Base = 0;
  if (HasInstructions)
    Base = arch::readGsBase();
  else
    os::getGsBase(Base);
  return Base;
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
  uintptr_t Base = readBase();
  if (isOrigin(Base))
    return Base;
  if (Base && !provisional::isBase(Base))
    reportTaken("has set", Base);
  return 0;
}

uintptr_t backstop::processOrigin() {
  if (uintptr_t Origin = Process->RecordedOrigin)
    return Origin;
  if (uintptr_t Origin = Process->OriginForOlderThreads)
    return Origin;
  return currentOrigin();
}

static void writeBase(uintptr_t Base, bool ByKernel) {
  long Error = 0;
  if (ByKernel || !HasInstructions)
    Error = os::setGsBase(Base);
  else
    arch::writeGsBase(Base);
  if (readBase() != Base)
    fatal("gs-unavailable",
          "the %%gs base cannot be set: %s\nHINT: run outside the sandbox or "
          "emulator, or have it allow arch_prctl(ARCH_SET_GS)",
          Error ? describeError(Error) : "it does not keep its value");
}

/// An address above the calling stack's frames.
static uintptr_t topOfThisStack() {
  // The main stack ends at AT_RANDOM's bytes, another at its descriptor.
  const uintptr_t Tops[] = {getauxval(AT_RANDOM), arch::threadPointer()};
  uintptr_t Nearest = UINTPTR_MAX;
  for (uintptr_t Top : Tops)
    if (Top > uintptr_t(__builtin_frame_address(0)))
      Nearest = min(Nearest, Top);
  return Nearest;
}

void backstop::makeRoomForMirror() { provisional::narrow(topOfThisStack()); }

void backstop::setCurrentOrigin(uintptr_t Origin, bool ByKernel) {
  const uintptr_t Old = readBase();
  const bool HadOwn =
      Old && provisional::copyLiveSlots(Old, Origin, topOfThisStack());
  writeBase(Origin, ByKernel);
  if (HadOwn)
    provisional::release(Old);
}

BaseState backstop::classifyBase() {
  const uintptr_t Base = readBase();
  if (isOrigin(Base))
    return BaseState::Mirror;
  return !Base || provisional::isBase(Base) ? BaseState::Unset
                                            : BaseState::Foreign;
}

void backstop::forgetOrigin(size_t Size) {
#ifdef __clang__
  // The list of the runtime's functions would leave out a frame of no fixed
  // size. See runtime/CMakeLists.txt.
  asm(".pushsection .gnu.build.attributes_backstop, \"o\", @progbits, %c0\n"
      ".quad %c0\n"
      ".uleb128 0\n"
      ".popsection"
      :
      : "i"(forgetOrigin));
#endif
  void *Dead = __builtin_alloca(Size);
  arch::wipeMemoryAndRegisters(Dead, Size);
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
