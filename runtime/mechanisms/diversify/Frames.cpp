//===- Frames.cpp - The runtime's unwinder, for a module's use ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "abi/ReturnKeys.h"
#include "core/FrameRule.h"
#include "core/Hooks.h"
#include "core/Options.h"
#include "core/Unwind.h"
#include "mechanisms/diversify/DiversifyExports.h"

using namespace backstop;

/// The unwind rule of an encrypted frame, and of no other, computes the return
/// address rather than its place.
static uintptr_t decrypt(const FrameRule &Rule, uintptr_t Stored) {
  if (Rule.ReturnAddress.Kind != RegisterRule::IsExpression ||
      !isEncrypted(Stored))
    return Stored;
  return Stored ^ findKey(Rule.FunctionStart, Rule.FunctionEnd, 1);
}

void __backstop_diversify_start_v1(char **Envp) {
  // Every object of every module has a constructor that comes here.
  BACKSTOP_ALWAYS_WRITTEN static bool Started;
  if (Started)
    return;
  Started = true;
  addHooks({{hook::DecodeReturnAddress, decrypt}});
  initCommon(Envp);
}

unsigned __backstop_diversify_find_frame_v1(const void *Entry, uintptr_t Pc,
                                            intptr_t *Offset) {
  FrameRule Rule;
  if (!readFrameRule(uintptr_t(Entry), Pc, Rule))
    return NoRegister;
  *Offset = Rule.CfaOffset;
  return Rule.CfaBase;
}

uintptr_t __backstop_diversify_return_address_v1(unsigned Level) {
  // A trace starts with this function and its caller.
  const uint64_t Depth = uint64_t(Level) + 3;
  if (Depth > StackTrace::MaxSize)
    return 0;
  StackTrace Trace;
  Trace.unwind(Frame::current(), /*Saved=*/nullptr, Depth);
  return Trace.Size == Depth ? Trace.Pcs[Depth - 1] + 1 : 0;
}
