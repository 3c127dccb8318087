//===- Translation.cpp - From Backstop's flags to Clang's -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Additions go before the user's arguments, so that the user's win.
//
//===----------------------------------------------------------------------===//

#include "Translation.h"
#include "CompileArgs.h"
#include "LinkArgs.h"
#include "llvm/ADT/STLExtras.h"

using namespace backstop;
using namespace llvm;

std::vector<std::string> backstop::translate(const Invocation &Call) {
  const Request &R = Call.R;
  const Stage Last = Call.J.Last;
  std::vector<std::string> Out;
  if (Last != Stage::Query) {
    // Objects and plain assembly use none of these, and -Werror is common.
    Out.emplace_back("--start-no-unused-arguments");
    append_range(Out, preprocessorArgs(Call));
    // The prefix's own may be /usr/include, which -nostdinc and --sysroot hide.
    Out.push_back("-idirafter" + Call.library("include"));
    if (Last >= Stage::Compile && R.needsPlugin())
      append_range(Out, pluginArgs(Call));
    Out.emplace_back("--end-no-unused-arguments");
  } else if (R.Enabled.empty()) {
    Out = cacheArgs(Call);
  }

  if (Last == Stage::Link)
    append_range(Out, linkArgs(Call));
  else
    append_range(Out, R.ClangArgs);
  return Out;
}
