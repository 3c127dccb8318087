//===- Report.h - Print a verdict -------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Decides whether a binary passes, and says why, for people or as JSON.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_VERIFY_REPORT_H
#define BACKSTOP_VERIFY_REPORT_H

#include "Coverage.h"
#include "Verifier.h"
#include "llvm/Support/GlobPattern.h"
#include "llvm/Support/raw_ostream.h"

namespace backstop::verify {

struct Policy {
  std::vector<Mechanism> Required;
  /// The functions that do not count against the binary.
  std::vector<llvm::GlobPattern> Ignored;
};

/// Returns \p Text with each byte of a control character as \xNN, so that a
/// name can neither forge a line of the report nor steer a terminal.
std::string escapeControls(llvm::StringRef Text);

class Report {
public:
  Report(const Program &P, Verdict Checked, const Policy &Wanted);

  bool passes() const { return Faults.empty() && Unmet.empty(); }
  /// Without \p ListsAll, long lists are cut short.
  void print(llvm::raw_ostream &Out, bool ListsAll) const;
  void printJSON(llvm::raw_ostream &Out) const;

private:
  struct Table {
    Mechanism Of;
    /// Whether any function has a record of it.
    bool IsPresent;
    /// The functions of each standing.
    std::array<std::vector<std::pair<const Function *, std::string>>,
               NumStandings>
        Functions;
  };

  void require(const Table &T, const Policy &Wanted);
  void advise();
  void printTable(llvm::raw_ostream &Out, const Table &T, size_t Limit) const;
  std::string instructionAt(const Finding &F) const;

  const Program &P;
  std::vector<Table> Tables;
  std::vector<Finding> Faults, Ignored, Unproved;
  /// The requirements that are not met, and advice about them.
  std::vector<std::string> Unmet, Warnings;
};

} // namespace backstop::verify

#endif // BACKSTOP_VERIFY_REPORT_H
