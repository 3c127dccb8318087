//===- Assembly.cpp - Calls in inline assembly ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "X86/Assembly.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/Regex.h"

using namespace llvm;
using namespace backstop;

/// Whether \p Text has one of the instructions \p Names, with or without the
/// suffix for 64 bits.
static bool hasInstruction(StringRef Text, ArrayRef<StringLiteral> Names) {
  SmallVector<StringRef> Words;
  for (StringRef Line : split(Text, '\n'))
    SplitString(Line.split('#').first, Words, " \t;:*");
  return any_of(Words, [&](StringRef Word) {
    // A dialect's braces, or an operand, may follow at once.
    StringRef Name =
        Word.take_while([](char C) { return isAlnum(C) || C == '_'; });
    Name.consume_back_insensitive("q");
    return is_contained(Names, Name.lower());
  });
}

/// A pattern for the operand number \p Operand, with or without a modifier.
static std::string mentionOf(unsigned Operand) {
  std::string Number = utostr(Operand);
  return "\\$(" + Number + "|\\{" + Number + "(:.)?\\})";
}

bool x86::assemblyCalls(StringRef Text) {
  return hasInstruction(Text, {"call"});
}

bool x86::assemblySavesRegisters(StringRef Text) {
  return hasInstruction(
      Text, {"call", "push", "pop", "int", "int3", "iret", "ret", "lret"});
}

bool x86::assemblyAddsGSBase(StringRef Text, unsigned Operand) {
  return Text.contains("%gs:") &&
         Regex("%gs:\\(?" + mentionOf(Operand) + "([^0-9]|$)").match(Text);
}

bool x86::assemblyDereferences(StringRef Text, unsigned Operand) {
  if (!Text.contains("($"))
    return false;
  Regex Reference("\\(" + mentionOf(Operand) + "\\)");
  Regex OnlyNames("^(lea|prefetch|invlpg|\\.)");
  SmallVector<StringRef> Statements;
  SplitString(Text, Statements, "\n;");
  return any_of(Statements, [&](StringRef Statement) {
    return Reference.match(Statement) && !OnlyNames.match(Statement.trim());
  });
}

bool x86::assemblyOnlyPrefetches(StringRef Text, unsigned Operand) {
  if (!Text.contains_insensitive("prefetch") &&
      !Text.contains_insensitive("cldemote"))
    return false;
  Regex Hint("^(prefetch[a-z0-9]*|cldemote)[ \t]", Regex::IgnoreCase);
  // A doubled dollar sign starts an immediate.
  Regex Mention("[^$]\\$\\{?" + utostr(Operand) + "([^0-9]|$)");
  SmallVector<StringRef> Statements;
  SplitString(Text, Statements, "\n;");
  bool IsMentioned = false, HasOtherWork = false;
  for (StringRef Statement : Statements) {
    Statement = Statement.split('#').first.trim();
    if (Hint.match(Statement))
      IsMentioned |= Mention.match(Statement);
    else if (Mention.match(Statement) ||
             Statement.find_first_of("([") != StringRef::npos)
      return false;
    else
      HasOtherWork |= !Statement.empty();
  }
  // An operand that is not mentioned stands for an access that is implied.
  return IsMentioned || !HasOtherWork;
}

bool x86::assemblyTargets(StringRef Text, unsigned Operand) {
  return Regex(mentionOf(Operand) + "\\)?[ \t]*($|[\n;#/])").match(Text);
}

bool x86::addressesMemoryByHand(const MachineFunction &MF) {
  return any_of(MF, [](const MachineBasicBlock &MBB) {
    return any_of(MBB, [](const MachineInstr &MI) {
      return MI.isInlineAsm() &&
             StringRef(MI.getOperand(0).getSymbolName()).find_first_of("([") !=
                 StringRef::npos;
    });
  });
}

void x86::frameCallsInAssembly(Function &F) {
  for (Instruction &I : instructions(F)) {
    const auto *Call = dyn_cast<CallBase>(&I);
    if (!Call || !Call->isInlineAsm() ||
        !assemblyCalls(
            cast<InlineAsm>(Call->getCalledOperand())->getAsmString()))
      continue;
    // Clobbering a saved register keeps shrink-wrapping from moving the frame.
    IRBuilder<> Builder(&I);
    Builder.CreateCall(InlineAsm::get(
        FunctionType::get(Builder.getVoidTy(), /*isVarArg=*/false), "",
        "~{r15}", /*hasSideEffects=*/true, /*isAlignStack=*/true));
  }
}
