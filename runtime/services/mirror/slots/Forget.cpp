//===- Forget.cpp - Leave no copy of the origin behind --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "arch/x86_64/CPU.h"
#include "services/mirror/slots/Obtain.h"

using namespace backstop;

__attribute__((noinline)) static void wipe(size_t Size) {
#ifdef __clang__
  // The list of the runtime's functions would leave out a frame of no fixed
  // size. See runtime/CMakeLists.txt.
  asm(".pushsection .gnu.build.attributes_backstop, \"o\", @progbits, %c0\n"
      ".quad %c0\n"
      ".uleb128 0\n"
      ".popsection"
      :
      : "i"(wipe));
#endif
  void *Dead = __builtin_alloca(Size);
  arch::wipeMemoryAndRegisters(Dead, Size);
}

void backstop::forgetOrigin(size_t Size) { wipe(Size); }
