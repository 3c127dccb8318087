//===- Compatibility.cpp - Requests that cannot be met --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// One check for each kind of problem. Each message names the flags at fault as
// the user spelt them, in Clang's words where Clang has some.
//
//===----------------------------------------------------------------------===//

#include "Compatibility.h"
#include "LinkArgs.h"
#include "clang/Options/Options.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/TargetParser/Triple.h"

using namespace backstop;
using namespace clang::options;
using namespace llvm;
using namespace llvm::opt;

/// \p Why says what \p Other does.
static Error notAllowedWith(const Twine &Flag, const Twine &Other,
                            const Twine &Why = {}) {
  return createStringError("invalid argument '" + Flag +
                           "' not allowed with '" + Other + "'" +
                           (Why.isTriviallyEmpty() ? "" : ", which ") + Why);
}

static std::string flagOf(Mechanism Id) { return infoOf(Id).flag(); }

namespace {
/// Gathers every conflict, so that one run reports them all.
class Refusals {
public:
  explicit Refusals(const InputArgList &Args) : Args(Args) {}

  void add(StringRef Flag, const Twine &Other, const Twine &Why = {}) {
    All = joinErrors(std::move(All), notAllowedWith(Flag, Other, Why));
  }
  /// Does nothing if \p Other is null.
  void addArg(StringRef Flag, const Arg *Other, const Twine &Why = {}) {
    if (Other)
      add(Flag, Other->getAsString(Args), Why);
  }
  Error take() { return std::move(All); }

private:
  const InputArgList &Args;
  Error All = Error::success();
};
} // namespace

static Error checkTarget(const InputArgList &Args, StringRef Flag) {
  auto Unsupported = [&](const Arg *A) {
    return createStringError("unsupported option '" + Flag + "' with '" +
                             A->getAsString(Args) +
                             "': Backstop supports only x86-64 Linux");
  };
  const Arg *Width = Args.getLastArg(OPT_m64, OPT_mx32, OPT_m32, OPT_m16);
  if (Width && !Width->getOption().matches(OPT_m64))
    return Unsupported(Width);

  const Arg *Target = Args.getLastArg(OPT_target);
  if (!Target)
    return Error::success();
  Triple T = predictTarget(Args);
  if (T.getArch() != Triple::x86_64 || T.isX32() || !T.isOSLinux() ||
      T.isAndroid())
    return Unsupported(Target);
  return Error::success();
}

static Error checkSanitizers(const Request &R) {
  Error All = Error::success();
  for (const Setting &S : R.Enabled) {
    SmallVector<StringRef> Names;
    clang::serializeSanitizerSet({R.ClangSanitizers & S.Info->Conflicts},
                                 Names);
    for (StringRef Name : Names)
      All = joinErrors(std::move(All),
                       notAllowedWith(S.Info->flag(), "-fsanitize=" + Name));
  }
  return All;
}

static Error checkMechanisms(const InputArgList &Args, const Request &R) {
  Refusals All(Args);
  for (const MechanismConflict &Each : MechanismConflicts)
    if (R.find(Each.Refused) && R.find(Each.Other))
      All.add(flagOf(Each.Refused), flagOf(Each.Other), Each.Why);
  return All.take();
}

/// The flag that has taken the code out of the hosted environment.
static StringRef flagOf(Environment Where) {
  assert(Where != Environment::Hosted && "the default environment has no flag");
  return Where == Environment::Kernel ? "-mcmodel=kernel" : "-ffreestanding";
}

static Error checkEnvironment(const InputArgList &Args, const Request &R) {
  Refusals All(Args);
  Environment Where = predictEnvironment(Args);
  for (const Setting &S : R.Enabled)
    if (!supports(S.Info->Id, Where))
      All.add(S.Info->flag(), flagOf(Where),
              "is for code that cannot use Backstop's runtime library");
  return All.take();
}

/// The flag that asks for a part of APX, unless a later one undoes it.
static const Arg *findAPXFlag(const InputArgList &Args) {
  SmallVector<std::pair<StringRef, const Arg *>> Parts;
  for (const Arg *A : Args.filtered(OPT_mapxf, OPT_mapx_features_EQ,
                                    OPT_mno_apxf, OPT_mno_apx_features_EQ)) {
    const Option &O = A->getOption();
    if (O.matches(OPT_mno_apxf))
      Parts.clear();
    else if (O.matches(OPT_mapxf))
      Parts.emplace_back("", A);
    for (StringRef Name : A->getValues()) {
      erase_if(Parts, [&](const auto &Part) { return Part.first == Name; });
      if (O.matches(OPT_mapx_features_EQ))
        Parts.emplace_back(Name, A);
    }
  }
  return Parts.empty() ? nullptr : Parts.back().second;
}

static Error checkCodeGeneration(const InputArgList &Args, const Request &R,
                                 StringRef Flag) {
  if (!R.needsPlugin())
    return Error::success();
  // __morestack enters and leaves functions behind the prologue's back.
  if (Args.hasFlag(OPT_fsplit_stack, OPT_fno_split_stack, false))
    return notAllowedWith(Flag, "-fsplit-stack");
  // Clang generates the code in a second job, and passes that no plugin.
  if (is_contained({"all", "bitcode"},
                   Args.getLastArgValue(OPT_fembed_bitcode_EQ)))
    return notAllowedWith(Flag, "-fembed-bitcode");
  if (const Arg *A = findAPXFlag(Args))
    return notAllowedWith(Flag, A->getAsString(Args),
                          "asks for APX, and protected code cannot use that; "
                          "add '-mno-apxf'");
  if (!R.find(Mechanism::ShadowStack) && !R.find(Mechanism::SplitStack))
    return Error::success();
  // This keeps the stack protector's canary behind %gs, which the runtime owns.
  if (canLinkRuntime(predictEnvironment(Args)) &&
      Args.getLastArgValue(OPT_mstack_protector_guard_reg_EQ) == "gs")
    return notAllowedWith(Flag, "-mstack-protector-guard-reg=gs");
  return Error::success();
}

/// The last of \p On and \p Off, if it is \p On and its value is not \p Idle.
static const Arg *activeArg(const InputArgList &Args, ID On, ID Off,
                            StringRef Idle = {}) {
  const Arg *A = Args.getLastArg(On, Off == OPT_INVALID ? On : Off);
  if (!A || !A->getOption().matches(On))
    return nullptr;
  return !Idle.empty() && A->getValue(0) == Idle ? nullptr : A;
}

/// The flags that change how indirect branches are made, and XRay, which
/// patches entries and returns.
static constexpr std::pair<ID, ID> BranchRewriters[] = {
    {OPT_mretpoline, OPT_mno_retpoline},
    {OPT_mretpoline_external_thunk, OPT_mno_retpoline_external_thunk},
    {OPT_mspeculative_load_hardening, OPT_mno_speculative_load_hardening},
    {OPT_mlvi_cfi, OPT_mno_lvi_cfi},
    {OPT_mlvi_hardening, OPT_mno_lvi_hardening},
    {OPT_m_seses, OPT_mno_seses},
    {OPT_fxray_instrument, OPT_fno_xray_instrument}};

/// Refuses the shadow stack's options where they could not do their job, or
/// would undo another flag's.
static Error checkShadowStackVariant(const InputArgList &Args,
                                     const Request &R) {
  const Setting *S = R.find(Mechanism::ShadowStack);
  if (!S)
    return Error::success();

  Refusals All(Args);
  auto Refuse = [&](StringRef Flag, bool Present, const Twine &Other) {
    if (Present && S->has(Flag))
      All.add(Flag, Other);
  };
  auto RefuseArg = [&](StringRef Flag, const Arg *A) {
    if (S->has(Flag))
      All.addArg(Flag, A);
  };
  StringRef Traditional = "-fsanitize-shadowstack-layout=traditional";
  StringRef Jump = "-fsanitize-shadowstack-return=jump";
  StringRef CallSite = "-fsanitize-shadowstack-save=call-site";
  StringRef Overwrite = "-fsanitize-shadowstack-epilogue=overwrite";
  StringRef Zero = "-fsanitize-shadowstack-zero";

  if (Environment Where = predictEnvironment(Args);
      Where == Environment::Kernel) {
    StringRef Why = "has only the default form of the shadow stack";
    for (StringRef Flag : {Traditional, Jump, CallSite, Overwrite, Zero})
      if (S->has(Flag))
        All.add(Flag, flagOf(Where), Why);
    if (S->Recover && !S->Trap)
      All.add("-fsanitize-recover=shadowstack", flagOf(Where),
              "leaves the response to the kernel");
    return All.take();
  }

  // A pop leaves nothing behind to clear.
  Refuse(Zero, S->has(Traditional), Traditional);
  // Nothing is compared, so there is nothing to report.
  Refuse(Overwrite, S->Recover && !S->Trap, "-fsanitize-recover=shadowstack");

  for (StringRef Flag : {Jump, CallSite}) {
    // Both add indirect branches.
    for (auto [On, Off] : BranchRewriters)
      RefuseArg(Flag, activeArg(Args, On, Off));
  }
  RefuseArg(Jump,
            activeArg(Args, OPT_mfunction_return_EQ, OPT_INVALID, "keep"));
  // "full" is many distributions' default, and its other half still works.
  Refuse(Jump, Args.getLastArgValue(OPT_fcf_protection_EQ) == "return",
         "-fcf-protection=return");
  // These take the first instruction of every function, or check the target of
  // every indirect call.
  RefuseArg(CallSite, activeArg(Args, OPT_fpatchable_function_entry_EQ,
                                OPT_INVALID, "0"));
  Refuse(CallSite, Args.hasArg(OPT_mfentry) && Args.hasArg(OPT_pg), "-mfentry");
  Refuse(CallSite, bool(R.ClangSanitizers & clang::SanitizerKind::KCFI),
         "-fsanitize=kcfi");
  return All.take();
}

static Error checkSplitStack(const InputArgList &Args, const Request &R) {
  if (!R.find(Mechanism::SplitStack))
    return Error::success();
  Refusals All(Args);
  std::string Flag = flagOf(Mechanism::SplitStack);
  for (auto [On, Off] : BranchRewriters)
    All.addArg(Flag, activeArg(Args, On, Off),
               "rewrites calls and returns too");
  All.addArg(Flag, Args.getLastArg(OPT_pg, OPT_p),
             "looks for return addresses on the data stack");
  All.addArg(
      Flag, activeArg(Args, OPT_fpatchable_function_entry_EQ, OPT_INVALID, "0"),
      "claims each function's entry too");
  StringRef Splits = "moves blocks away from their function's unwind rules";
  All.addArg(Flag,
             activeArg(Args, OPT_fsplit_machine_functions,
                       OPT_fno_split_machine_functions),
             Splits);
  All.addArg(Flag,
             activeArg(Args, OPT_fbasic_block_sections_EQ, OPT_INVALID, "none"),
             Splits);
  return All.take();
}

static Error checkDiversify(const InputArgList &Args, const Request &R) {
  const Setting *S = R.find(Mechanism::Diversify);
  if (!S)
    return Error::success();
  Refusals All(Args);
  std::string Flag = flagOf(Mechanism::Diversify);
  const Setting *Shadow = R.find(Mechanism::ShadowStack);
  auto RefuseShadow = [&](StringRef Option, StringRef Why) {
    if (Shadow && Shadow->has(Option))
      All.add(Flag, Option, Why);
  };
  StringRef Orders = "puts the blocks in an order of its own";
  All.addArg(Flag,
             activeArg(Args, OPT_fsplit_machine_functions,
                       OPT_fno_split_machine_functions),
             Orders);
  All.addArg(Flag,
             activeArg(Args, OPT_fbasic_block_sections_EQ, OPT_INVALID, "none"),
             Orders);
  if (S->Recover && !S->Trap)
    All.add(Flag, "-fsanitize-recover=diversify",
            "has nowhere to go on from a tripwire");
  StringRef CallSite = "-fsanitize-shadowstack-save=call-site";
  if (R.find(Mechanism::HideCodePointers)) {
    Flag = flagOf(Mechanism::HideCodePointers);
    RefuseShadow(CallSite, "cannot see past a trampoline");
    StringRef Lists = "lists the address of every function's body";
    All.addArg(
        Flag,
        activeArg(Args, OPT_fpatchable_function_entry_EQ, OPT_INVALID, "0"),
        Lists);
    All.addArg(Flag,
               activeArg(Args, OPT_fxray_instrument, OPT_fno_xray_instrument),
               Lists);
  }

  StringRef Xor = "-fsanitize-diversify-returns=xor";
  StringRef Decoy = "-fsanitize-diversify-returns=decoy";
  if (!S->has(Xor) && !S->has(Decoy))
    return All.take();
  Flag = S->has(Xor) ? Xor : Decoy;
  if (R.find(Mechanism::SplitStack))
    All.add(Flag, flagOf(Mechanism::SplitStack),
            "leaves no return address on the data stack to hide");
  if (Shadow && S->has(Decoy))
    All.add(Flag, flagOf(Mechanism::ShadowStack),
            "guards the usual slot, where the decoy may be");
  if (S->has(Xor))
    All.addArg(Flag,
               activeArg(Args, OPT_mpad_max_prefix_size_EQ, OPT_INVALID, "0"),
               "changes the bytes by which keys are found");
  RefuseShadow(CallSite, "compares with the plain address");
  RefuseShadow("-fsanitize-shadowstack-return=jump",
               "jumps to the address as it was saved");
  // A kernel's own thunks and its hook for tracers get along with its form.
  bool InKernel = predictEnvironment(Args) == Environment::Kernel;
  for (auto [On, Off] : BranchRewriters)
    if (!InKernel || On != OPT_mretpoline_external_thunk)
      All.addArg(Flag, activeArg(Args, On, Off),
                 "rewrites calls and returns too");
  if (!InKernel || !Args.hasArg(OPT_mfentry))
    All.addArg(Flag, Args.getLastArg(OPT_pg, OPT_p),
               "looks for return addresses in their usual form");
  return All.take();
}

/// Refuses what has to read the code, where protection keys may be in force.
static Error checkKeys(const InputArgList &Args, const Request &R) {
  const Setting *XOM = R.find(Mechanism::XOM);
  StringRef Checks = "-fsanitize-xom-enforce=checks";
  StringRef Keys = "-fsanitize-xom-enforce=pkeys";
  if (!XOM || XOM->has(Checks))
    return Error::success();
  // The runtime applies the keys.
  if (Environment Where = predictEnvironment(Args); !hasRuntime(Where))
    return XOM->has(Keys) ? notAllowedWith(Keys, flagOf(Where))
                          : Error::success();
  Refusals All(Args);
  auto Refuse = [&](bool Present, StringRef Reader) {
    if (Present)
      All.add(XOM->has(Keys) ? Keys.str() : flagOf(Mechanism::XOM), Reader,
              "reads code that protection keys hide; use '" + Checks + "'");
  };
  Refuse(bool(R.ClangSanitizers & clang::SanitizerKind::KCFI),
         "-fsanitize=kcfi");
  Refuse(bool(R.ClangSanitizers & clang::SanitizerKind::Function),
         "-fsanitize=function");
  Refuse(Args.hasFlag(OPT_fxray_instrument, OPT_fno_xray_instrument, false),
         "-fxray-instrument");
  StringRef CallSite = "-fsanitize-shadowstack-save=call-site";
  const Setting *ShadowStack = R.find(Mechanism::ShadowStack);
  Refuse(ShadowStack && ShadowStack->has(CallSite), CallSite);
  return All.take();
}

static Error checkAllocator(const InputArgList &Args, const Request &R) {
  const Setting *First = R.allocator();
  if (!First)
    return Error::success();
  Refusals All(Args);
  std::string Flag = First->Info->flag();
  StringRef Replaces = "replaces malloc too";
  for (const Setting &S : R.Enabled)
    if (S.Info->IsAllocator && &S != First)
      All.add(Flag, S.Info->flag(), Replaces);
  if (const Arg *A = Args.getLastArg(
          OPT_fmemory_profile, OPT_fmemory_profile_EQ, OPT_fno_memory_profile);
      A && !A->getOption().matches(OPT_fno_memory_profile))
    All.addArg(Flag, A, Replaces);
  if (First->Trap)
    All.add(Flag, "-fsanitize-trap=" + First->Info->name(),
            "changes compiled checks, and an allocator has none");
  if (First->Recover)
    All.add(Flag, "-fsanitize-recover=" + First->Info->name(),
            "would go on with a corrupt heap");
  return All.take();
}

/// Refuses a linker that cannot amend its own script.
static Error checkLayout(const InputArgList &Args, const Request &R,
                         const Job &J) {
  if (J.LinksWith != Linker::Other)
    return Error::success();
  for (auto [Id, Task] :
       {std::pair(Mechanism::XOM, "set the code apart from the data"),
        {Mechanism::SplitStack, "gather the protected functions"},
        {Mechanism::Diversify, "shuffle the functions"}})
    if (arrangesLayout(Args, R, J, Id))
      return createStringError("'" + flagOf(Id) +
                               "' needs GNU ld or lld, because " +
                               J.LinkerDescription + " cannot " + Task +
                               "; link with '-fuse-ld=bfd' or '-fuse-ld=lld'");
  return Error::success();
}

static Error checkDriverMode(const InputArgList &Args, StringRef Flag) {
  StringRef Mode = driverMode(Args);
  if (is_contained({"", "gcc", "g++", "cpp"}, Mode))
    return Error::success();
  return notAllowedWith(Flag, "--driver-mode=" + Mode);
}

static Error checkLinker(const InputArgList &Args, const Request &R,
                         const Job &J, StringRef Flag) {
  if (!R.needsPlugin() || !J.LTOFlag || J.usesOwnLLD())
    return Error::success();
  return createStringError(
      "'" + Flag + "' with '" + J.LTOFlag->getAsString(Args) + "' needs lld " +
      Twine(LLVM_VERSION_MAJOR) + ", because " + J.LinkerDescription +
      " cannot load Backstop's plugin; link with '-fuse-ld=lld' instead, or "
      "build without LTO");
}

static Error checkRuntime(const InputArgList &Args, const Job &J) {
  if (J.Produces != Output::StaticExecutable ||
      !Args.hasFlag(OPT_shared_libsan, OPT_static_libsan, false))
    return Error::success();
  return notAllowedWith(
      "-shared-libsan",
      Args.getLastArg(OPT_static, OPT_static_pie)->getAsString(Args));
}

Error backstop::checkCompatibility(const InputArgList &Args, const Request &R,
                                   const Job &J) {
  std::string Flag = R.Enabled.front().Info->flag();
  Error Checks[] = {checkDriverMode(Args, Flag),
                    checkTarget(Args, Flag),
                    checkSanitizers(R),
                    checkMechanisms(Args, R),
                    checkEnvironment(Args, R),
                    checkCodeGeneration(Args, R, Flag),
                    checkShadowStackVariant(Args, R),
                    checkSplitStack(Args, R),
                    checkDiversify(Args, R),
                    checkKeys(Args, R),
                    checkAllocator(Args, R),
                    checkLayout(Args, R, J),
                    checkLinker(Args, R, J, Flag),
                    checkRuntime(Args, J)};
  Error All = Error::success();
  for (Error &E : Checks)
    All = joinErrors(std::move(All), std::move(E));
  return All;
}
