//===- Needs.cpp - What a mechanism may need of a function ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "X86/Needs.h"
#include "Support/Environment.h"
#include "X86/FrameOffsets.h"
#include "llvm/CodeGen/TargetFrameLowering.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace backstop;
using x86::Need;

static StringRef whyUnmet(const MachineFunction &MF, Need What) {
  const TargetMachine &Target = MF.getTarget();
  switch (What) {
  case Need::SupportedTarget:
    if (!x86::isSupportedTarget(MF))
      return "the target is not x86-64 Linux";
    break;
  case Need::AlignedStack:
    if (MF.getSubtarget().getFrameLowering()->getStackAlign() <
        Align(x86::StackAlignment))
      return "its stack is aligned to less than 16 bytes";
    break;
  case Need::RedZone:
    if (!hasRedZone(environmentOf(MF.getFunction())))
      return "it would use the red zone, which kernel code does not have";
    break;
  case Need::OneStack:
    if (MF.shouldSplitStack())
      return "-fsplit-stack moves its frame to another stack";
    break;
  case Need::SingleEntry:
    if (!MF.front().pred_empty())
      return "its entry is the target of a branch";
    break;
  case Need::FixedReturnAddress:
    if (x86::guaranteesTailCalls(MF, CallingConv::Fast))
      return "guaranteed tail calls move its return address";
    break;
  case Need::UnreadReturnAddress:
    if (MF.getFunction().hasFnAttribute(Attribute::SpeculativeLoadHardening))
      return "speculative load hardening looks for its return address";
    break;
  case Need::FreeR11:
    if (Target.Options.EnableIPRA)
      return "interprocedural allocation has promised r11 to its callers";
    break;
  case Need::FinalLayout:
    if (Target.getBBSectionsType() != BasicBlockSection::None ||
        Target.Options.EnableMachineFunctionSplitter)
      return "-fbasic-block-sections or -fsplit-machine-functions would move "
             "its blocks";
    break;
  }
  return {};
}

StringRef x86::findUnmetNeed(const MachineFunction &MF, ArrayRef<Need> Needs) {
  for (Need Each : Needs)
    if (StringRef Reason = whyUnmet(MF, Each); !Reason.empty())
      return Reason;
  return {};
}
