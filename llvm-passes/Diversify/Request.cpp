//===- Request.cpp - Diversification's settings in the IR -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Diversify/Request.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SipHash.h"

using namespace llvm;
using namespace backstop;
using namespace backstop::diversify;

// Each names both a module flag and an attribute, whose values are numbers.
static constexpr StringLiteral SeedKey = "backstop-diversify-seed";
static constexpr StringLiteral EntropyKey = "backstop-diversify-entropy";
static constexpr StringLiteral ReturnsKey = "backstop-diversify-returns";
static constexpr StringLiteral TrapKey = "backstop-diversify-trap";
static constexpr StringLiteral HideKey = "backstop-diversify-hide";

static constexpr StringLiteral OptOutAttr = "backstop-diversify-opt-out";
static constexpr StringLiteral HidingOptOutAttr =
    "backstop-diversify-hide-opt-out";

static ResponseOption Requested("backstop-diversify", "Shuffle the code");
static ResponseOption Hiding("backstop-hide-code-pointers",
                             "Make pointers to functions lead to trampolines");

static cl::opt<uint64_t> Seed("backstop-diversify-seed",
                              cl::desc("What decides the layout"));
static cl::opt<unsigned>
    Entropy("backstop-diversify-entropy", cl::init(30),
            cl::desc("Bits from the order of each function's blocks"));

static cl::opt<Returns> Addresses(
    "backstop-diversify-returns", cl::desc("How to hide return addresses"),
    cl::values(clEnumValN(Returns::None, "none", "Leave them"),
               clEnumValN(Returns::Xor, "xor", "Encrypt them"),
               clEnumValN(Returns::Decoy, "decoy", "Put decoys beside them")));

bool diversify::recordRequest(Module &M) {
  if (!Requested.getNumOccurrences())
    return false;
  // Bitcode that is compiled again keeps the settings that it has.
  if (isRequested(M))
    return true;
  LLVMContext &Context = M.getContext();
  if (!Seed.getNumOccurrences())
    Context.emitError("-backstop-diversify needs -backstop-diversify-seed=");
  // This goes to the section .comment, which is not loaded.
  std::string Origin =
      ("Backstop: -fsanitize-diversify-seed=" + Twine(Seed.getValue()) + " " +
       sys::path::filename(M.getSourceFileName()))
          .str();
  M.getOrInsertNamedMetadata("llvm.ident")
      ->addOperand(MDNode::get(Context, MDString::get(Context, Origin)));

  const std::pair<StringRef, uint64_t> Numbers[] = {
      {SeedKey, getStableSipHash(Origin)},
      {EntropyKey, Entropy},
      {ReturnsKey, to_underlying(Addresses.getValue())},
      {TrapKey, Requested == Response::Trap},
      {HideKey, Hiding.getNumOccurrences() != 0}};
  for (auto [Key, Value] : Numbers)
    M.addModuleFlag(Module::Max, Key,
                    ConstantInt::get(Type::getInt64Ty(Context), Value));
  OptOutFinder Finder(M, Name), HidingFinder(M, HidingName);
  for (Function &F : M) {
    if (F.isDeclaration())
      continue;
    for (auto [Key, Value] : Numbers)
      F.addFnAttr(Key, std::to_string(Value));
    recordOptOut(F, OptOutAttr, Finder);
    recordOptOut(F, HidingOptOutAttr, HidingFinder);
  }
  return true;
}

bool diversify::isRequested(const Module &M) {
  return M.getModuleFlag(SeedKey);
}

static uint64_t readNumber(const Function &F, StringRef Key) {
  auto *Flag =
      mdconst::extract_or_null<ConstantInt>(F.getParent()->getModuleFlag(Key));
  return F.getFnAttributeAsParsedInteger(Key, Flag ? Flag->getZExtValue() : 0);
}

Settings diversify::settingsOf(const Function &F) {
  Settings Result;
  if (readNumber(F, TrapKey))
    Result.OnViolation = Response::Trap;
  Result.Seed = readNumber(F, SeedKey);
  Result.Entropy = readNumber(F, EntropyKey);
  Result.Addresses = static_cast<Returns>(readNumber(F, ReturnsKey));
  Result.HidesPointers = readNumber(F, HideKey);
  Result.Excluded = readOptOut(F, OptOutAttr);
  Result.ExcludedFromHiding = readOptOut(F, HidingOptOutAttr);
  return Result;
}
