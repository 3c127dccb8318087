//===- FrameRule.h - What .eh_frame says about one instruction --*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The part of DWARF call frame information that a stack trace needs on x86-64:
// where the frame ends and where rbp was saved. The system's unwinder cannot
// serve, because it crashes on a smashed stack and needs libgcc.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_COMMON_FRAMERULE_H
#define BACKSTOP_COMMON_FRAMERULE_H

#include "common/Base.h"

namespace backstop {

struct FrameRule {
  uintptr_t FunctionStart, FunctionEnd;

  /// The canonical frame address, just above the return address, is CfaOffset
  /// from this register. Other registers and expressions are not followed.
  enum { Other, Rsp, Rbp } CfaBase;
  intptr_t CfaOffset;
  /// The instruction before which rbp became CfaBase.
  uintptr_t FramePointerSetAt;

  /// From the canonical frame address; zero if rbp is unchanged.
  intptr_t SavedRbpOffset;

  bool IsOutermost;
  bool IsSignalFrame;
};

/// Returns false if \p Pc has no call frame information that we understand.
bool findFrameRule(uintptr_t Pc, FrameRule &Rule);

} // namespace backstop

#endif // BACKSTOP_COMMON_FRAMERULE_H
