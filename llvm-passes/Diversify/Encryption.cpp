//===- Encryption.cpp - Encrypted return addresses ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Diversify/Encryption.h"
#include "Diversify/Request.h"
#include "Support/Diagnostics.h"
#include "Support/Environment.h"
#include "Support/Functions.h"
#include "Support/Runtime.h"
#include "X86/Assembly.h"
#include "X86/Blocks.h"
#include "X86/Builder.h"
#include "abi/ReturnKeys.h"
#include "abi/Symbols.h"
#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/CodeGen/CFIInstBuilder.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace backstop;
using x86::Builder;
using x86::WordSize;

/// A routine that runs \p Original, if that is given, and then has the runtime
/// take the unwinder past the frame's encrypted return address.
static Function *personalityAround(Module &M, Constant *Original) {
  IRBuilder<> Builder(M.getContext());
  Type *Int = Builder.getInt32Ty(), *Pointer = Builder.getPtrTy();
  auto *Type =
      FunctionType::get(Int, {Int, Int, Builder.getInt64Ty(), Pointer, Pointer},
                        /*isVarArg=*/false);
  auto *Leave = cast<Function>(
      declareRuntimeFunction(M, symbols::DiversifyPersonality, Type)
          .getCallee());
  if (!Original)
    return Leave;
  std::string Name = (Leave->getName() + "." + Original->getName()).str();
  if (Function *Known = M.getFunction(Name))
    return Known;

  Function *Around =
      Function::Create(Type, GlobalValue::LinkOnceODRLinkage, Name, M);
  Around->setVisibility(GlobalValue::HiddenVisibility);
  Around->setComdat(M.getOrInsertComdat(Name));
  Around->addFnAttr(Attribute::DisableSanitizerInstrumentation);
  Around->setUWTableKind(M.getUwtable());
  auto Block = [&] { return BasicBlock::Create(M.getContext(), "", Around); };
  BasicBlock *Entry = Block(), *Leaves = Block(), *Stays = Block();
  SmallVector<Value *> Arguments(make_pointer_range(Around->args()));
  Builder.SetInsertPoint(Entry);
  Value *Verdict = Builder.CreateCall(Type, Original, Arguments);
  constexpr unsigned ContinueUnwind = 8;
  Builder.CreateCondBr(
      Builder.CreateICmpEQ(Verdict, Builder.getInt32(ContinueUnwind)), Leaves,
      Stays);
  Builder.SetInsertPoint(Leaves);
  Builder.CreateRet(Builder.CreateCall(Leave, Arguments));
  Builder.SetInsertPoint(Stays);
  Builder.CreateRet(Verdict);
  return Around;
}

static void decryptResult(CallBase &Call) {
  IRBuilder<> Builder(Call.getNextNode());
  CallInst *Plain = Builder.CreateCall(
      declareRuntimeFunction(*Call.getModule(), symbols::DiversifyDecrypt,
                             FunctionType::get(Call.getType(), Call.getType(),
                                               /*isVarArg=*/false)),
      &Call);
  Plain->setDoesNotThrow();
  Call.replaceUsesWithIf(Plain, [&](Use &U) { return U.getUser() != Plain; });
}

/// Whether \p Call is the nongnu libunwind's unw_set_reg(UNW_REG_IP), which
/// writes to where it found the return address. A decrypted one is nowhere.
static bool setsPcInPlace(const CallBase &Call) {
  constexpr unsigned Pc = 16;
  const Function *Callee = Call.getCalledFunction();
  return Callee && Callee->getName() == "_ULx86_64_set_reg" &&
         Call.arg_size() == 3 &&
         PatternMatch::match(Call.getArgOperand(1),
                             PatternMatch::m_SpecificInt(Pc));
}

void diversify::prepareForEncryption(Function &F) {
  addProfilingCallsNow(F);
  for (Instruction &I : instructions(F)) {
    auto *Call = dyn_cast<CallBase>(&I);
    if (!Call)
      continue;
    if (Call->getIntrinsicID() == Intrinsic::returnaddress &&
        cast<Constant>(Call->getArgOperand(0))->isNullValue())
      decryptResult(*Call);
    if (setsPcInPlace(*Call))
      refuse(F, Name,
             "it sets a frame's pc through the nongnu libunwind, which cannot "
             "do that above an encrypted return address; use LLVM's libunwind "
             "or -fsanitize-diversify-returns=decoy");
  }

  bool HasHandlers =
      any_of(F, [](const BasicBlock &Block) { return Block.isEHPad(); });
  if (HasHandlers || F.needsUnwindTableEntry())
    F.setPersonalityFn(personalityAround(
        *F.getParent(), HasHandlers ? F.getPersonalityFn() : nullptr));
}

void diversify::openKeysForBacktraces(Function &F) {
  for (Instruction &I : instructions(F)) {
    auto *Call = dyn_cast<CallBase>(&I);
    const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
    if (!Callee || Call->isMustTailCall() ||
        !is_contained({"backtrace", "_Unwind_Backtrace", "unw_backtrace",
                       "unw_step", "_ULx86_64_step"},
                      Callee->getName()))
      continue;
    IRBuilder<> Builder(Call);
    CodeKey Key(*F.getParent());
    Value *OldState = Key.open(Builder);
    if (auto *Invoke = dyn_cast<InvokeInst>(Call))
      Builder.SetInsertPoint(
          SplitEdge(Invoke->getParent(), Invoke->getNormalDest())
              ->getFirstInsertionPt());
    else
      Builder.SetInsertPoint(Call->getNextNode());
    Key.close(Builder, OldState);
  }
}

/// One rule for the whole function: an address whose top bit is set is
/// encrypted, and the key is in the last entry sequence before the frame's pc.
static MCCFIInstruction decryptionRule() {
  using namespace dwarf;
  constexpr uint8_t R11 = 11, Pc = 16;
  // clang-format off
  static constexpr uint8_t Rule[] = {
      // The personality routine may set r11, which then touches no memory.
      DW_CFA_val_expression, R11, 1, DW_OP_lit0,
      DW_CFA_val_expression, Pc, 38,
      DW_OP_lit8, DW_OP_minus, DW_OP_deref,
      // LLVM's libunwind compares without a sign, so this shifts instead.
      DW_OP_dup, DW_OP_not, DW_OP_const1u, 63, DW_OP_shr, DW_OP_bra, 27, 0,
      DW_OP_breg0 + Pc, 0,
      // Steps back until the top five bytes of a word are the entry's xor.
      DW_OP_lit1, DW_OP_minus,
      DW_OP_dup, DW_OP_lit3, DW_OP_minus, DW_OP_deref, DW_OP_lit24, DW_OP_shr,
      DW_OP_const8u, EntryXor[0], EntryXor[1], EntryXor[2], EntryXor[3],
      EntryXor[4], 0, 0, 0,
      DW_OP_ne, DW_OP_bra, uint8_t(-21), 0xff,
      DW_OP_lit8, DW_OP_minus, DW_OP_deref, DW_OP_xor};
  // clang-format on
  static_assert(sizeof(Rule) == 4 + 3 + 38 && sizeof(EntryXor) == 5);
  return MCCFIInstruction::createEscape(nullptr, toStringRef(ArrayRef(Rule)));
}

static void applyKey(const x86::ISA &X86, Builder B, MCRegister Scratch,
                     MCRegister Segment = {}) {
  assert(X86.setOf(Scratch) &&
         "the key must not pass through a register that the caller keeps");
  // A uprobe would run the file's copy of the load, which has no key. Linux
  // refuses to probe an instruction with this prefix.
  B.build(X86.CS_PREFIX);
  B.loadConstant(0, Scratch);
  B.xorInto(Scratch, {X86.RSP, 0, Segment});
  // A signal would write the key to the stack.
  B.clear(Scratch);
}

static void decryptBefore(const x86::ISA &X86, MachineInstr &Exit) {
  Builder B(X86, *Exit.getParent(), Exit, Exit.getDebugLoc(),
            MachineInstr::FrameDestroy);
  if (x86::RegSet Free = X86.usableIn(*Exit.getMF()) & ~X86.operandsOf(Exit))
    return applyKey(X86, B, X86.take(Free));
  B.spill(X86.R11, {X86.RSP, -WordSize});
  applyKey(X86, B, X86.R11);
  B.load({X86.RSP, -WordSize}, X86.R11);
}

void diversify::encryptReturnAddress(const x86::ISA &X86, MachineFunction &MF) {
  for (MachineBasicBlock &MBB : MF)
    if (MBB.isReturnBlock())
      decryptBefore(X86, MBB.back());
  MachineBasicBlock &Entry = MF.front();
  Builder B(X86, Entry, x86::firstInsertionPoint(X86, Entry), {},
            MachineInstr::FrameSetup);
  // This is where a uprobe on the function goes. Tracers skip an endbr64.
  B.build(X86.NOOP);
  // The prefix changes nothing, and tells the entry from the exits.
  applyKey(X86, B, X86.R11, X86.DS);
  if (MF.needsFrameMoves())
    CFIInstBuilder(Entry, Entry.begin(), MachineInstr::NoFlags)
        .insertCFIInst(decryptionRule());
}

/// A kernel calls from its assembly too, as it does to read from a process.
static bool leavesReturnAddress(const MachineInstr &MI) {
  if (MI.getOpcode() == TargetOpcode::INLINEASM)
    return isInKernel(MI.getMF()->getFunction()) &&
           x86::assemblyCalls(MI.getOperand(0).getSymbolName());
  return x86::isOrdinaryCall(MI) && !x86::trapsOnReturn(MI);
}

void diversify::wipeReturnSites(const x86::ISA &X86, MachineFunction &MF) {
  for (MachineBasicBlock &MBB : MF) {
    for (MachineInstr &MI : MBB) {
      if (!leavesReturnAddress(MI))
        continue;
      // longjmp lands on endbr64.
      auto After = next_nodbg(MachineBasicBlock::iterator(MI), MBB.end());
      if (After != MBB.end() && After->getOpcode() == X86.ENDBR64)
        ++After;
      // Any value would do, and storing rsp takes the fewest bytes.
      Builder(X86, MBB, After, MI.getDebugLoc())
          .store(X86.RSP, {X86.RSP, -WordSize});
    }
  }
}
