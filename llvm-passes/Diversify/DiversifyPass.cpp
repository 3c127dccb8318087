//===- DiversifyPass.cpp - Diversification's machine passes ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Diversify/DiversifyPass.h"
#include "Diversify/Decoys.h"
#include "Diversify/Encryption.h"
#include "Diversify/Kernel.h"
#include "Diversify/Labels.h"
#include "Diversify/Outcome.h"
#include "Diversify/Trampolines.h"
#include "Host/Internals.h"
#include "Support/Diagnostics.h"
#include "Support/Environment.h"
#include "X86/Blocks.h"
#include "X86/MachinePass.h"
#include "X86/Needs.h"
#include "abi/Sections.h"
#include "llvm/CodeGen/LazyMachineBlockFrequencyInfo.h"
#include "llvm/CodeGen/MachineOptimizationRemarkEmitter.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace backstop;
using namespace backstop::diversify;

namespace {

/// Carries the layout of each function from LayoutPass to FinishPass.
struct Layouts : ImmutablePass {
  static char ID;
  Layouts() : ImmutablePass(ID) {}

  DenseMap<const Function *, Layout> ByFunction;
};

class DiversifyPass : public x86::MachinePass {
public:
  explicit DiversifyPass(char &ID) : MachinePass(ID) {}

  bool runOnMachineFunction(MachineFunction &MF) override;

private:
  virtual Error run(const x86::ISA &X86, MachineFunction &MF,
                    const Settings &Wanted) = 0;
};

struct EarlyPass : DiversifyPass {
  static char ID;
  EarlyPass() : DiversifyPass(ID) {}

  void getAnalysisUsage(AnalysisUsage &AU) const override {
    AU.setPreservesCFG();
    MachinePass::getAnalysisUsage(AU);
  }
  Error run(const x86::ISA &, MachineFunction &MF,
            const Settings &Wanted) override;
};

struct LayoutPass : DiversifyPass {
  static char ID;
  LayoutPass() : DiversifyPass(ID) {}

  void getAnalysisUsage(AnalysisUsage &AU) const override {
    AU.addRequired<Layouts>();
    AU.addRequired<LazyMachineBlockFrequencyInfoPass>();
    MachinePass::getAnalysisUsage(AU);
  }
  Error run(const x86::ISA &X86, MachineFunction &MF,
            const Settings &Wanted) override;
};

struct FinishPass : DiversifyPass {
  static char ID;
  FinishPass() : DiversifyPass(ID) {}

  void getAnalysisUsage(AnalysisUsage &AU) const override {
    AU.addRequired<Layouts>();
    AU.addRequired<FunctionRecords>();
    AU.addRequired<MachineOptimizationRemarkEmitterPass>();
    MachinePass::getAnalysisUsage(AU);
  }
  bool doInitialization(Module &M) override;
  Error run(const x86::ISA &X86, MachineFunction &MF,
            const Settings &Wanted) override;
};

} // namespace

bool DiversifyPass::runOnMachineFunction(MachineFunction &MF) {
  const Function &F = MF.getFunction();
  if (!isRequested(*F.getParent()))
    return false;
  if (Error E = x86::isSupportedTarget(MF)
                    ? run(isaOf(MF), MF, settingsOf(F))
                    : createStringError("the target is not x86-64 Linux"))
    refuse(F, Name, toString(std::move(E)));
  return true;
}

/// Why \p MF can be neither protected nor skipped, or an empty string.
static StringRef findObstacle(const MachineFunction &MF) {
  using x86::Need;
  if (ownReturns(MF.getFunction()) == Returns::None)
    return x86::findUnmetNeed(MF, Need::FinalLayout);
  if (!isInKernel(MF.getFunction()))
    if (StringRef Reason = x86::findUnmetNeed(MF, Need::RedZone);
        !Reason.empty())
      return Reason;
  return x86::findUnmetNeed(MF, {Need::FinalLayout, Need::OneStack,
                                 Need::FixedReturnAddress, Need::FreeR11,
                                 Need::UnreadReturnAddress});
}

Error EarlyPass::run(const x86::ISA &, MachineFunction &MF,
                     const Settings &Wanted) {
  if (Wanted.Excluded || MF.getFunction().hasFnAttribute(ThunkAttr))
    return Error::success();
  if (StringRef Obstacle = findObstacle(MF); !Obstacle.empty())
    return createStringError(Obstacle);
  if (Wanted.HidesPointers)
    recomputeLabels(MF);
  if (ownReturns(MF.getFunction()) == Returns::Decoy)
    makeRoomForDecoy(MF);
  return Error::success();
}

/// The linker sorts these sections by name: trampolines, cold functions and
/// then the others, each kind at random.
static void chooseSection(Function &F) {
  StringRef Kind = F.hasFnAttribute(ThunkAttr)          ? "a"
                   : F.getSectionPrefix() == "unlikely" ? "b"
                                                        : "c";
  F.setSectionPrefix(formatv("{0}.{1}{2:x-12}", sections::ShuffledPrefix, Kind,
                             Random(F, "place")() >> 16)
                         .str());
}

Error LayoutPass::run(const x86::ISA &X86, MachineFunction &MF,
                      const Settings &Wanted) {
  Function &F = MF.getFunction();
  if (Wanted.Excluded)
    return Error::success();
  chooseSection(F);
  if (isTrampoline(F))
    fillTrampoline(X86, MF);
  if (F.hasFnAttribute(ThunkAttr))
    return Error::success();
  // Unoptimised code keeps its prologue first, where a debugger looks for it.
  if (Wanted.Entropy && reasonNotToPermute(F).empty())
    getAnalysis<Layouts>().ByFunction[&F] = permuteBlocks(
        X86, MF, Wanted.Entropy, isPointedTo(F) && !F.hasOptNone(),
        getAnalysis<LazyMachineBlockFrequencyInfoPass>().getBFI());
  if (ownReturns(F) != Returns::None)
    x86::expandConditionalTailCalls(X86, MF);
  return Error::success();
}

static Error hideReturnAddresses(const x86::ISA &X86, MachineFunction &MF,
                                 Returns How) {
  bool HidesOwn = ownReturns(MF.getFunction()) != Returns::None;
  bool InKernel = isInKernel(MF.getFunction());
  // A kernel moves the real address over the decoy before it returns.
  if (How == Returns::Xor || InKernel)
    wipeReturnSites(X86, MF);
  if (How == Returns::Xor) {
    if (HidesOwn)
      (InKernel ? encryptKernelReturnAddress : encryptReturnAddress)(X86, MF);
    return Error::success();
  }
  if (HidesOwn)
    if (Error E = keepDecoy(X86, MF))
      return E;
  passDecoys(X86, MF);
  return Error::success();
}

bool FinishPass::doInitialization(Module &M) {
  if (isRequested(M) && environmentOf(M) == Environment::Kernel)
    if (AsmPrinter *Printer = host::findAsmPrinter(*this))
      listKernelReturns(*Printer);
  return DiversifyPass::doInitialization(M);
}

Error FinishPass::run(const x86::ISA &X86, MachineFunction &MF,
                      const Settings &Wanted) {
  const Function &F = MF.getFunction();
  bool IsThunk = F.hasFnAttribute(ThunkAttr);
  if (IsThunk && !isTrampoline(F))
    return Error::success();
  auto &Known = getAnalysis<Layouts>().ByFunction;
  Layout Pieces = Known.lookup(&F);
  Known.erase(&F);
  if (Wanted.Addresses != Returns::None && !Wanted.Excluded &&
      !F.hasFnAttribute(Attribute::Naked))
    if (Error E = hideReturnAddresses(X86, MF, Wanted.Addresses))
      return E;
  addPhantoms(X86, MF, Pieces);
  emitRemarks(getAnalysis<MachineOptimizationRemarkEmitterPass>().getORE(), MF,
              Pieces);
  getAnalysis<FunctionRecords>().add(F, recordOf(F, Pieces));
  return Error::success();
}

char Layouts::ID = 0;
char EarlyPass::ID = 0;
char LayoutPass::ID = 0;
char FinishPass::ID = 0;
char &diversify::EarlyPassID = EarlyPass::ID;
char &diversify::LayoutPassID = LayoutPass::ID;
char &diversify::FinishPassID = FinishPass::ID;

static RegisterPass<Layouts> RegisterLayouts("backstop-diversify-layouts",
                                             "Backstop Layouts",
                                             /*CFGOnly=*/false,
                                             /*is_analysis=*/true);
static RegisterPass<EarlyPass> RegisterEarly("backstop-diversify-early",
                                             "Backstop Early Diversification");
static RegisterPass<LayoutPass> RegisterLayout("backstop-diversify-layout",
                                               "Backstop Code Permutation");
static RegisterPass<FinishPass> RegisterFinish("backstop-diversify-finish",
                                               "Backstop Late Diversification");
