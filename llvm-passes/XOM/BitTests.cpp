//===- BitTests.cpp - Reads by a bit number -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "XOM/BitTests.h"
#include "RangeChecks/LibcCalls.h"
#include "RangeChecks/RangeChecks.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/KnownBits.h"
#include "llvm/Support/Regex.h"

using namespace llvm;
using namespace backstop;

/// The argument for the operand that the assembly of \p Call spells as
/// \p Number, if that has one.
static Value *argumentFor(const CallBase &Call, StringRef Number) {
  InlineAsm::ConstraintInfoVector Operands =
      cast<InlineAsm>(Call.getCalledOperand())->ParseConstraints();
  size_t Index = 0;
  if (Number.getAsInteger(10, Index) || Index >= Operands.size() ||
      !Operands[Index].hasArg())
    return nullptr;
  return Call.getArgOperand(count_if(ArrayRef(Operands).take_front(Index),
                                     [](auto &Each) { return Each.hasArg(); }));
}

static void markBitTest(CallBase &Call, Value *Bit, Value *Bitmap) {
  if (!Bit || !Bitmap || !Bit->getType()->isIntegerTy() ||
      !Bitmap->getType()->isPointerTy())
    return;
  // The operand's own check covers the bytes near it.
  if (computeKnownBits(Bit, Call.getDataLayout())
          .getMaxValue()
          .ule(BACKSTOP_REACH - ranges::Reach))
    return;
  IRBuilder<> Builder(&Call);
  ranges::markRead(Builder,
                   Builder.CreatePtrAdd(Bitmap, Builder.CreateAShr(Bit, 3)));
}

void xom::markBitTests(Function &F) {
  static const Regex Test(
      "(^|[[:space:];:])bt[wlq]?[ \t]+\\$([0-9]+),[ \t]*\\$([0-9]+)");
  for (Instruction &I : instructions(F)) {
    auto *Call = dyn_cast<CallBase>(&I);
    SmallVector<StringRef, 4> Parts;
    if (Call && Call->isInlineAsm() &&
        Test.match(cast<InlineAsm>(Call->getCalledOperand())->getAsmString(),
                   &Parts))
      markBitTest(*Call, argumentFor(*Call, Parts[2]),
                  argumentFor(*Call, Parts[3]));
  }
}
