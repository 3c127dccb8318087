//===- Segment.cpp - The %gs base -----------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// arch_prctl refuses a negative base, so this needs the FSGSBASE instructions.
// A program that takes %gs after start-up is noticed only if it goes through
// libc's arch_prctl.
//
//===----------------------------------------------------------------------===//

#include "shadowstack/Segment.h"
#include "common/Print.h"
#include "common/Syscall.h"
#include "shadowstack/Interface.h"

#include <asm/hwcap2.h>
#include <asm/prctl.h>
#include <sys/auxv.h>

using namespace backstop;

static intptr_t readBase() {
  intptr_t Base;
  asm volatile("rdgsbase %0" : "=r"(Base));
  return Base;
}

[[noreturn]] static void reportTaken(const char *How, uintptr_t Base) {
  fatal("gs-in-use",
        "the program %s the %%gs base to 0x%lx, but the shadow stack needs "
        "%%gs\nHINT: build the code in this process without "
        "-fsanitize=shadowstack, or stop it from using %%gs",
        How, Base);
}

void backstop::requireSegmentInstructions() {
  if (!(getauxval(AT_HWCAP2) & HWCAP2_FSGSBASE))
    fatal("gs-unavailable",
          "the FSGSBASE instructions are not enabled, so %%gs cannot be set\n"
          "HINT: run on Linux 5.9 or later, booted without nofsgsbase, and on "
          "a processor or emulator that has them");
}

uintptr_t backstop::currentOrigin() {
  intptr_t Base = readBase();
  if (Base > 0)
    reportTaken("has set", Base);
  return Base ? Base + MirrorSize : 0;
}

void backstop::setCurrentOrigin(uintptr_t Origin) {
  asm volatile("wrgsbase %0" : : "r"(Origin - MirrorSize) : "memory");
}

void backstop::requireOriginKept(uintptr_t Origin) {
  // A sandbox that keeps its own idea of the base puts that back here.
  sys(SYS_getpid);
  if (readBase() + MirrorSize != Origin)
    fatal("gs-unavailable",
          "the %%gs base does not keep its value\nHINT: run outside the "
          "sandbox or emulator that resets it");
}

void backstop::forgetOrigin(size_t Size) {
  void *Dead = __builtin_alloca(Size);
  asm volatile("xor %%eax, %%eax\n"
               "rep stosb\n"
               ".irp reg, edx, esi, r8d, r9d, r10d, r11d\n"
               "xor %%\\reg, %%\\reg\n"
               ".endr"
               : "+D"(Dead), "+c"(Size)
               :
               : "rax", "rdx", "rsi", "r8", "r9", "r10", "r11", "memory");
}

long __backstop_shadowstack_arch_prctl(int Code, uintptr_t Address) {
  if (Code == ARCH_SET_GS)
    reportTaken("tries to set", Address);
  return sys(SYS_arch_prctl, Code, Address);
}
