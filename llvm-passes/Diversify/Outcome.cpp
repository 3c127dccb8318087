//===- Outcome.cpp - What is done to each function ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Diversify/Outcome.h"
#include "Diversify/Trampolines.h"
#include "Support/Diagnostics.h"
#include "Support/Environment.h"
#include "Support/Functions.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;
using namespace backstop;
using namespace backstop::diversify;

static constexpr StringLiteral RealignsAttr = "backstop-diversify-realigns";
static constexpr StringLiteral EHReturnAttr = "backstop-diversify-eh-return";

/// LLVM then finds the frame by an expression, which it cannot repair.
static bool mayRealignFirst(const Function &F) {
  auto TakesRBX = [](const Instruction &I) {
    const auto *Call = dyn_cast<CallBase>(&I);
    if (!Call || !Call->isInlineAsm())
      return false;
    StringRef Constraints =
        cast<InlineAsm>(Call->getCalledOperand())->getConstraintString();
    return Constraints.contains("bx}") || Constraints.contains("{bl}") ||
           Constraints.contains("{bh}");
  };
  return any_of(instructions(F), TakesRBX) &&
         any_of(instructions(F), [](const Instruction &I) {
           const auto *Variable = dyn_cast<AllocaInst>(&I);
           return Variable && !Variable->isStaticAlloca();
         });
}

void diversify::surveyBody(Function &F) {
  if (mayRealignFirst(F))
    F.addFnAttr(RealignsAttr);
  if (callsEHReturn(F))
    F.addFnAttr(EHReturnAttr);
}

StringRef diversify::reasonNotToPermute(const Function &F) {
  if (F.hasFnAttribute(Attribute::Naked))
    return "it is naked";
  if (F.hasFnAttribute(RealignsAttr))
    return "its frame is of variable size, and its assembly overwrites rbx";
  return {};
}

StringRef diversify::reasonToLeaveReturnAddress(const Function &F) {
  if (StringRef Reason = reasonNotToPermute(F); !Reason.empty())
    return Reason;
  if (!isCommonConvention(F.getCallingConv()) ||
      F.hasFnAttribute("no_caller_saved_registers"))
    return "it has an unusual calling convention";
  if (F.hasFnAttribute(Attribute::ReturnsTwice) ||
      F.hasFnAttribute(EHReturnAttr))
    return "it handles its return address itself";
  if (isNoInstr(F))
    return "its section allows no instrumentation";
  // The runtime looks for keys only among the shuffled functions.
  if (F.hasSection() && settingsOf(F).Addresses == Returns::Xor &&
      !isInKernel(F))
    return "it has a section of its own";
  return {};
}

Returns diversify::ownReturns(const Function &F) {
  Settings Wanted = settingsOf(F);
  return Wanted.Addresses == Returns::None || Wanted.Excluded ||
                 !reasonToLeaveReturnAddress(F).empty()
             ? Returns::None
             : Wanted.Addresses;
}

static Outcome outcomeOf(const Function &F, const Layout &Pieces) {
  if (isTrampoline(F))
    return Outcome::Trampoline;
  if (std::optional<OptOut> Why = settingsOf(F).Excluded)
    return toOutcome<Outcome>(*Why);
  return Pieces.Ends.empty() ? Outcome::Whole : Outcome::BlocksPermuted;
}

FunctionRecord diversify::recordOf(const Function &F, const Layout &Pieces) {
  Returns Addresses = ownReturns(F);
  uint8_t Flags = responseFlags(settingsOf(F).OnViolation) |
                  flagIf(Addresses == Returns::Xor, flag::Encrypted) |
                  flagIf(Addresses == Returns::Decoy, flag::Decoy) |
                  flagIf(!isPointedTo(F), flag::NoPointer) |
                  flagIf(F.hasSection(), flag::OwnSection);
  return {Mechanism::Diversify, to_underlying(outcomeOf(F, Pieces)), Flags};
}

void diversify::emitRemarks(MachineOptimizationRemarkEmitter &Emitter,
                            const MachineFunction &MF, const Layout &Pieces) {
  const Function &F = MF.getFunction();
  auto Missed = [&](const char *Pass, StringRef Id, StringRef Verdict,
                    StringRef Reason) {
    if (!Reason.empty())
      Remarks(Emitter, MF, Pass).missed(Id, Verdict, Reason);
  };
  if (isTrampoline(F))
    return;
  Settings Wanted = settingsOf(F);
  if (Wanted.HidesPointers && isPointedTo(F))
    Missed(HidingName, "Exposed", "did not hide the pointers to",
           reasonNotToHide(F));
  if (Wanted.Excluded)
    return Missed(Name, "Excluded", "did not protect", "it is excluded");
  Remarks(Emitter, MF, Name).passed("Protected", [&](auto &Remark) {
    Remark << NV("Pieces", Pieces.Pieces) << " pieces, "
           << NV("Phantoms", Pieces.Phantoms) << " phantoms, "
           << NV("Entropy", Pieces.entropy()) << " bits";
  });
  if (F.hasSection())
    Missed(Name, "Section", "did not move", "it has a section of its own");
  if (Wanted.Entropy)
    Missed(Name, "Blocks", "did not shuffle the blocks of",
           reasonNotToPermute(F));
  if (Wanted.Addresses != Returns::None)
    Missed(Name, "Returns", "did not hide the return address of",
           reasonToLeaveReturnAddress(F));
}
