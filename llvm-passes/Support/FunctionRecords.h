//===- FunctionRecords.h - What was done to each function -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Passes note their outcome here, and it is written to the object's
// section of function records. abi/Records.h gives the format.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SUPPORT_FUNCTIONRECORDS_H
#define BACKSTOP_SUPPORT_FUNCTIONRECORDS_H

#include "abi/Mechanisms.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Pass.h"
#include <cstdint>

namespace backstop {

struct FunctionRecord {
  Mechanism Owner;
  /// The meaning of these two is the mechanism's own.
  uint8_t Outcome;
  uint8_t Flags;
};

class FunctionRecords : public llvm::ImmutablePass {
public:
  static char ID;
  FunctionRecords() : ImmutablePass(ID) {}

  void add(const llvm::Function &F, FunctionRecord Record) {
    Records[&F].push_back(Record);
  }

  /// Returns and forgets the records of \p F.
  llvm::SmallVector<FunctionRecord, 2> take(const llvm::Function &F);

private:
  llvm::DenseMap<const llvm::Function *, llvm::SmallVector<FunctionRecord, 2>>
      Records;
};

/// The pass that has the records written. It must share a pass manager with
/// the assembly printer, so it goes after the last module pass.
extern char &RecordWriterID;

} // namespace backstop

#endif // BACKSTOP_SUPPORT_FUNCTIONRECORDS_H
