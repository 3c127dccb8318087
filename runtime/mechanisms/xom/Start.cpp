//===- Start.cpp - Start-up of a module -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Runs from a module's constructors, which the dynamic loader keeps apart.
//
//===----------------------------------------------------------------------===//

#include "core/Options.h"
#include "core/Print.h"
#include "mechanisms/xom/LostFaults.h"
#include "mechanisms/xom/Placement.h"
#include "mechanisms/xom/ProtectionKey.h"
#include "mechanisms/xom/SignalMask.h"
#include "os/Maps.h"

using namespace backstop;
using namespace backstop::xom;

namespace {
/// Reads /proc, so it is for messages only.
struct ModuleName {
  explicit ModuleName(const Region &Where) {
    Mapping Unused;
    if (!findMapping(Where.Header, Unused, Text, sizeof(Text)))
      format(Text, sizeof(Text), "a module");
  }
  char Text[256];
};
} // namespace

static void startKeys(const Region &Where, unsigned Needs, Response OnRead) {
  const char *Error = protectModule(Where, Needs, OnRead);
  if (Error && Needs & NeedsKeys)
    fatal("no-protection-keys",
          "cannot make the code of %s unreadable: %s\nHINT: build with "
          "-fsanitize-xom-enforce=both to fall back on range checks",
          ModuleName(Where).Text, Error);
  if (options().Verbosity && Error)
    verbose(1, "%s has range checks only: %s", ModuleName(Where).Text, Error);
  else if (options().Verbosity)
    verbose(1, "a protection key hides the code of %s", ModuleName(Where).Text);
  __backstop_xom_protect_others_v1();
  if (!Error)
    prepareForLostFaults(Where.Header, Needs);
  // An unprotected host may block SIGSEGV, or displace the runtime's handler.
  if (!startMasking() && !Error)
    expectLostFaults();
}

void __backstop_xom_start_module_v1(const Region &Where, unsigned Needs,
                                    Response OnRead, char **Envp) {
  initCommon(Envp);
  if (const char *Error = findLayoutError(Where, Needs))
    fatal("bad-code-layout",
          "cannot protect the code of %s: %s\nHINT: link it with "
          "-fsanitize=xom, and without flags or scripts that place segments",
          ModuleName(Where).Text, Error);
  if (const char *Error = Needs & NeedsChecks ? reserveHoles(Where) : nullptr)
    fatal("cannot-guard-code",
          "cannot reserve the holes around the code of %s: %s\nHINT: they need "
          "4 MiB of address space that nothing has mapped yet",
          ModuleName(Where).Text, Error);
  if (Needs & WantsKeys)
    startKeys(Where, Needs, OnRead);
}
