//===- Marks.cpp - Marks on machine instructions --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "X86/Marks.h"
#include "llvm/CodeGen/MachineFunction.h"

using namespace llvm;
using namespace backstop;

x86::Mark x86::markOf(const MachineInstr &MI) {
  if (!MI.getFlag(MarkFlag) || MI.isInlineAsm() || MI.getDesc().isTrap())
    return Mark::None;
  if (!MI.isCall(MachineInstr::IgnoreBundle))
    return Mark::StackSwitch;
  if (none_of(MI.operands(),
              [](const MachineOperand &MO) { return MO.isRegMask(); }))
    return Mark::InertCall;
  return MI.getMF()->exposesReturnsTwice() ? Mark::ReturnsTwice : Mark::None;
}
