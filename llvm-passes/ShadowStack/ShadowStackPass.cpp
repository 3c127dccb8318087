//===- ShadowStackPass.cpp - The shadow stack -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ShadowStack/ShadowStackPass.h"
#include "ShadowStack/Emitter.h"
#include "ShadowStack/Kernel.h"
#include "ShadowStack/Outcome.h"
#include "ShadowStack/Pivots.h"
#include "Support/Diagnostics.h"
#include "Support/Environment.h"
#include "Support/FunctionRecords.h"
#include "X86/MachinePass.h"
#include "X86/Needs.h"
#include "llvm/CodeGen/LazyMachineBlockFrequencyInfo.h"
#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/CodeGen/MachineOptimizationRemarkEmitter.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace backstop;
using namespace backstop::shadowstack;

namespace {

class ShadowStackPass : public x86::MachinePass {
public:
  static char ID;
  ShadowStackPass() : MachinePass(ID) {}

  void getAnalysisUsage(AnalysisUsage &AU) const override {
    AU.addRequired<FunctionRecords>();
    AU.addRequired<LazyMachineBlockFrequencyInfoPass>();
    AU.addRequired<MachineOptimizationRemarkEmitterPass>();
    MachinePass::getAnalysisUsage(AU);
  }
  bool doFinalization(Module &) override;
  bool runOnMachineFunction(MachineFunction &MF) override;

private:
  void surveyModule(const Module &M);
  void protect(const x86::ISA &X86, MachineFunction &MF);
  bool reliesOnThreadCheck(const MachineFunction &MF) const;
  void report(const MachineFunction &MF, Outcome What, uint8_t Flags);

  bool Surveyed = false;
  Summaries Callees;
  /// In library code, the functions that only protected ones call and that may
  /// use the shadow. They leave the thread check to their callers.
  SmallPtrSet<const GlobalValue *, 16> CheckedByCallers;
  /// The resolvers of ifuncs, which run while the program is still being
  /// relocated.
  SmallPtrSet<const Function *, 4> Resolvers;
};

} // namespace

static bool hasOnlyProtectedCallers(const Function &F) {
  return F.hasLocalLinkage() && all_of(F.uses(), [](const Use &U) {
           const auto *Call = dyn_cast<CallBase>(U.getUser());
           return Call && Call->isCallee(&U) &&
                  !reasonToSkip(*Call->getFunction());
         });
}

void ShadowStackPass::surveyModule(const Module &M) {
  // The traditional layout's stubs set threads and early code up themselves,
  // and so does a kernel.
  if (!anyFunctionHas(M, &Settings::Traditional, false) ||
      hasCodeFor(M, Environment::Kernel))
    return;
  for (const GlobalIFunc &Indirect : M.ifuncs())
    Resolvers.insert(Indirect.getResolverFunction());
  if (isLibraryCode(M))
    for (const Function &F : M)
      if (hasOnlyProtectedCallers(F))
        CheckedByCallers.insert(&F);
}

bool ShadowStackPass::doFinalization(Module &M) {
  Callees.clear();
  CheckedByCallers.clear();
  Resolvers.clear();
  Surveyed = false;
  return MachinePass::doFinalization(M);
}

/// Whether a tail call in \p MF moves the return address to make room for its
/// arguments. The shadow slot would not follow.
static bool movesReturnAddress(const MachineFunction &MF) {
  const MachineFrameInfo &MFI = MF.getFrameInfo();
  if (!MFI.hasTailCall() ||
      !x86::guaranteesTailCalls(MF, MF.getFunction().getCallingConv()))
    return false;
  // The lowering reads the address through a fixed object, just below the
  // arguments.
  return any_of(seq(MFI.getObjectIndexBegin(), 0), [&](int Index) {
    return MFI.getObjectOffset(Index) == -x86::WordSize;
  });
}

static bool hardensBranches(const MachineFunction &MF) {
  StringRef Features = MF.getSubtarget().getFeatureString();
  return Features.contains("+retpoline") || Features.contains("+lvi-cfi");
}

/// Why \p MF can be neither protected nor skipped, or an empty string.
static StringRef findObstacle(const MachineFunction &MF) {
  using x86::Need;
  static constexpr Need Needs[] = {Need::SupportedTarget, Need::AlignedStack,
                                   Need::RedZone, Need::OneStack,
                                   Need::SingleEntry};
  static constexpr Need KernelNeeds[] = {Need::SupportedTarget, Need::OneStack,
                                         Need::SingleEntry};
  Settings Wanted = settingsOf(MF.getFunction());
  if (StringRef Unmet = Wanted.InKernel ? findUnmetNeed(MF, KernelNeeds)
                                        : findUnmetNeed(MF, Needs);
      !Unmet.empty())
    return Unmet;
  if (movesReturnAddress(MF))
    return "a guaranteed tail call moves its return address";
  if (Wanted.InKernel)
    return findKernelObstacle(MF.getFunction(), Wanted);
  if (Wanted.expectsRaces() && hardensBranches(MF))
    return "return=jump and save=call-site add indirect branches, which would "
           "undo its hardening against speculation";
  if (Wanted.Jump &&
      MF.getFunction().hasFnAttribute(Attribute::FnRetThunkExtern))
    return "return=jump would bypass its return thunk";
  return {};
}

/// Whether callers may rely on what \p MF's code does now. The linker or the
/// loader can replace any symbol that is not local, and later passes route
/// hardened returns through code of their own. A kernel can patch any of its
/// functions while it runs.
static bool isFinal(const MachineFunction &MF) {
  const Function &F = MF.getFunction();
  return F.hasLocalLinkage() && !F.hasFnAttribute(ChangesLaterAttr) &&
         !F.hasFnAttribute(Attribute::FnRetThunkExtern) &&
         !F.hasPrologueData() && !settingsOf(F).InKernel &&
         !MF.getSubtarget().getFeatureString().contains("+lvi-cfi");
}

bool ShadowStackPass::reliesOnThreadCheck(const MachineFunction &MF) const {
  // The large code model calls through a register, so any mention counts.
  for (const MachineBasicBlock &MBB : MF)
    for (const MachineInstr &MI : MBB.instrs())
      for (const MachineOperand &MO : MI.operands())
        if (MO.isGlobal() && MO.getGlobal() != &MF.getFunction() &&
            CheckedByCallers.contains(MO.getGlobal()))
          return true;
  return false;
}

void ShadowStackPass::report(const MachineFunction &MF, Outcome What,
                             uint8_t Flags) {
  emitRemark(getAnalysis<MachineOptimizationRemarkEmitterPass>().getORE(), MF,
             What);
  getAnalysis<FunctionRecords>().add(
      MF.getFunction(), {Mechanism::ShadowStack, to_underlying(What), Flags});
}

static std::unique_ptr<Layout> createLayout(const x86::ISA &X86,
                                            const MachineFunction &MF,
                                            const Settings &Wanted,
                                            const Plan &P, bool Pivots) {
  if (Wanted.InKernel)
    return createKernelLayout();
  if (!Wanted.Traditional)
    return createParallelLayout(X86, MF, Wanted.Zero);
  // A call is a tenth of the size, and does not end the prologue in a
  // debugger's eyes. But a racing thread could take over its return.
  const Function &F = MF.getFunction();
  bool IsCold = F.hasOptNone() || F.hasOptSize() || P.SavesPerCall < 0.1;
  return createTraditionalLayout(X86, !IsCold || Wanted.expectsRaces(), Pivots);
}

void ShadowStackPass::protect(const x86::ISA &X86, MachineFunction &MF) {
  const Function &F = MF.getFunction();
  Settings Wanted = settingsOf(F);

  bool Pivots = Wanted.Traditional && canPivot(X86, MF);
  bool MustSaveOnEntry = Pivots && guardAgainstPivots(X86, MF);
  std::optional<CallSites> Links;
  if (Wanted.CallSite)
    Links.emplace(X86, MF);

  Plan P = planEverywhere(MF);
  Effects Summary = {Hazard::Opaque, x86::AllScratch};
  if (!Wanted.NoElide && !MustSaveOnEntry) {
    x86::FrameOffsets Frame(X86, MF);
    Hazards Found(X86, MF, Frame, Callees, Wanted);
    P = planCheapest(X86, MF, Frame, Found, Wanted, [&]() -> const auto & {
      return getAnalysis<LazyMachineBlockFrequencyInfoPass>().getBFI();
    });
    if (Pivots && P.uses(Place::Shadow))
      P = planEverywhere(MF);
    Summary = Found.seenByCaller();
    Summary.Touched |= X86.setOf(P.CopyReg) | (Links ? X86.setOf(X86.R10) : 0);
  }

  if (Wanted.InKernel && !hasFreeRegisters(X86, MF, P))
    return refuse(F, Name,
                  "its calling convention leaves no register free, and kernel "
                  "code has no red zone to keep one in");

  bool NeedsShadow = (P.uses(Place::Shadow) && !Wanted.Traditional) ||
                     (!CheckedByCallers.empty() && reliesOnThreadCheck(MF));
  bool ChecksThread = NeedsShadow && !Wanted.InKernel &&
                      isLibraryCode(*F.getParent()) &&
                      !CheckedByCallers.contains(&F);
  if (!NeedsShadow)
    CheckedByCallers.erase(&F);
  if (!P.uses(Place::Shadow) && !ChecksThread && isFinal(MF) &&
      !Resolvers.contains(&F))
    Callees[&F] = Summary;

  Outcome Result = outcomeOf(MF, P);
  bool AllJump =
      emitPlan(X86, MF, P, Wanted, *createLayout(X86, MF, Wanted, P, Pivots),
               Links ? &*Links : nullptr);
  if (ChecksThread)
    emitThreadCheck(X86, MF);
  if (Resolvers.contains(&F))
    emitEarlyEntry(X86, MF);
  if (Links)
    Links->finish();

  // The record says what the function has, not what was asked for.
  auto &Emitter = getAnalysis<MachineOptimizationRemarkEmitterPass>().getORE();
  if (!AllJump || (Wanted.Jump && MustSaveOnEntry)) {
    Wanted.Jump = false;
    emitRaceRemark(Emitter, MF, "return=jump");
  }
  if (Links && Links->leavesRace()) {
    Wanted.CallSite = false;
    emitRaceRemark(Emitter, MF, "save=call-site");
  }
  report(MF, Result, recordFlags(Wanted, ChecksThread));
}

bool ShadowStackPass::runOnMachineFunction(MachineFunction &MF) {
  const Function &F = MF.getFunction();
  if (!isRequested(*F.getParent()))
    return false;
  if (!std::exchange(Surveyed, true))
    surveyModule(*F.getParent());

  if (F.hasFnAttribute(ThunkAttr))
    return false;
  std::optional<Outcome> Skipped = reasonToSkip(F);
  if (Skipped)
    report(MF, *Skipped, /*Flags=*/0);
  // An excluded resolver can still call protected functions.
  bool RunsEarly = Resolvers.contains(&F) && Skipped != Outcome::Naked;
  if (Skipped && !RunsEarly)
    return false;

  if (StringRef Obstacle = findObstacle(MF); !Obstacle.empty()) {
    refuse(F, Name, Obstacle);
    return false;
  }

  if (Skipped)
    emitEarlyEntry(isaOf(MF), MF);
  else
    protect(isaOf(MF), MF);
  return true;
}

char ShadowStackPass::ID = 0;
char &shadowstack::MachinePassID = ShadowStackPass::ID;

static RegisterPass<ShadowStackPass> Registration("backstop-shadowstack-mir",
                                                  "Backstop Shadow Stack");
