//===- Check.h - One range check, before it is emitted --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Selection fills in what to check and where, and placement how.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_RANGECHECKS_CHECK_H
#define BACKSTOP_RANGECHECKS_CHECK_H

#include "RangeChecks/RangeChecks.h"
#include "X86/Accesses.h"
#include "X86/Arithmetic.h"
#include "llvm/CodeGen/MachineBasicBlock.h"

namespace backstop::ranges {

struct Check {
  x86::Address Where;
  x86::Lanes Vector = {};
  /// The source location of the access, for the report.
  llvm::DebugLoc Loc = {};
  /// What the index adds to the address, where that is known.
  std::optional<x86::Interval> IndexPart = {};
  llvm::MachineBasicBlock::iterator Before = {};

  /// Whether the fast path looks at the base register alone.
  bool ComparesBase = false;
  bool SavesFlags = false;
  /// A free register. Without one, r10 is saved if one is needed.
  llvm::MCRegister Scratch = {};
  /// The register that holds the limit of the comparison, if any.
  llvm::MCRegister Limit = {};
  /// Whether the unwind table has to follow rsp.
  bool DescribesPushes = false;

  /// Whether the fast path works in a register of its own.
  bool needsScratch(const Region &Guarded) const {
    return !ComparesBase || Guarded.isTwoSided();
  }
};

using Checks = llvm::SmallVector<Check, 2>;

} // namespace backstop::ranges

#endif // BACKSTOP_RANGECHECKS_CHECK_H
