//===- NativeEntry.h - The way in for unprotected callers -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A return stack's pointer is odd, and no other stack's is. So a function can
// tell at its first instruction which kind of caller it has:
//
//   f:  test $1, %spl
//       jz   1f
//   0:  ...
//   1:  lea  0b(%rip), %r11
//       jmp  __backstop_splitstack_enter
//
// Every call passes the address of f exactly once, which is what breakpoints
// and tracers expect.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SPLITSTACK_NATIVEENTRY_H
#define BACKSTOP_SPLITSTACK_NATIVEENTRY_H

#include "SplitStack/UnwindTable.h"

namespace backstop::splitstack {

/// Adds the test and the jump shown above to \p MF, which is otherwise
/// finished.
void addNativeEntry(const x86::ISA &X86, llvm::MachineFunction &MF,
                    UnwindTable &Table);

} // namespace backstop::splitstack

#endif // BACKSTOP_SPLITSTACK_NATIVEENTRY_H
