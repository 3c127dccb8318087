//===- Warnings.cpp - The driver's own warnings ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Warnings.h"
#include "clang/Options/Options.h"
#include "llvm/Support/WithColor.h"

using namespace backstop;
using namespace clang::options;
using namespace llvm;
using namespace llvm::opt;

namespace {
enum class Severity { Ignored, Warning, Error };
} // namespace

/// How Clang would treat a warning of \p Group, which is on by default.
static Severity severityOf(const InputArgList &Args, StringRef Group) {
  bool IsOn = true;
  bool AllAreErrors = false;
  std::optional<bool> IsError;
  for (const Arg *A : Args.filtered(OPT_W_Joined)) {
    StringRef Name = A->getValue();
    bool IsPositive = !Name.consume_front("no-");
    if (Name == "error") {
      AllAreErrors = IsPositive;
    } else if (Name == Group || (Name == "everything" && !IsPositive)) {
      IsOn = IsPositive;
    } else if (Name.consume_front("error=") && Name == Group) {
      IsError = IsPositive;
      IsOn |= IsPositive;
    }
  }
  if (!IsOn || Args.hasArg(OPT_w))
    return Severity::Ignored;
  return IsError.value_or(AllAreErrors) ? Severity::Error : Severity::Warning;
}

void Warnings::advise(const Twine &Message) const {
  if (!Args.hasArg(OPT_w))
    WithColor::warning(errs(), Program) << Message << '\n';
}

Error Warnings::checkUnusedOptions(const Request &R) const {
  StringRef Group = "unused-command-line-argument";
  Severity Level = severityOf(Args, Group);
  Error All = Error::success();
  if (Level == Severity::Ignored || Args.hasArg(OPT_Qunused_arguments))
    return All;
  for (auto [Flag, Owner] : R.UnusedOptions) {
    std::string Message =
        ("argument unused during compilation: '" + Flag + "', which needs '" +
         Owner->flag() + "' [" + (Level == Severity::Error ? "-Werror," : "") +
         "-W" + Group + "]")
            .str();
    if (Level == Severity::Error)
      All = joinErrors(std::move(All), createStringError(Message));
    else
      advise(Message);
  }
  return All;
}
