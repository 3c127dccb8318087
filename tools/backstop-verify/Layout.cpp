//===- Layout.cpp - Check that code lies apart from data ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Range checks and protection keys both rest on the layout of
// docs/internals/xom.md.
//
//===----------------------------------------------------------------------===//

#include "Checks.h"
#include "abi/Kernel.h"

using namespace llvm;
using namespace backstop;
using namespace backstop::verify;

static bool isUnwindTable(const Section &S) {
  return S.Name.starts_with(".eh_frame") || S.Name == ".gcc_except_table";
}

/// Diversification puts such a segment between the gaps.
static bool holdsOnlyUnwindTables(const Binary &File, const Segment &Whole) {
  auto Inside = make_filter_range(File.Sections, [&](const Section &S) {
    return S.Memory.overlaps(Whole.Memory);
  });
  return !Inside.empty() && all_of(Inside, isUnwindTable);
}

Range backstop::verify::findCore(const Binary &File) {
  Range Code = File.code(), Core = Code;
  // The boot code of vmlinux lies among the data, and is freed.
  if (File.IsKernel && !File.Linked)
    return {File.Landmarks.lookup(kernel::CodeStart) + GapSize, Code.End};
  for (const Segment &S : File.Segments)
    if (S.Memory.Begin < Code.End + GapSize &&
        Code.Begin < S.Memory.End + GapSize && holdsOnlyUnwindTables(File, S))
      Core = {std::min(Core.Begin, S.Memory.Begin),
              std::max(Core.End, S.Memory.End)};
  return Core;
}

static void checkKernelLayout(const Binary &File, std::vector<Fault> &Out) {
  Range Core = findCore(File);
  for (StringRef Name :
       {".text", "__ex_table", "__bug_table", ".orc_unwind_ip"})
    if (const Section *S = File.sectionNamed(Name);
        S && S->Memory.Begin < Core.Begin)
      Out.push_back({Mechanism::XOM, S->Memory.Begin,
                     "code, or a table of places in it, lies below the gap"});
}

void backstop::verify::checkLayout(const Binary &File,
                                   std::vector<Fault> &Out) {
  // The kernel lays a module out as it loads that.
  if (File.Linked)
    return;
  if (File.IsKernel)
    return checkKernelLayout(File, Out);
  Range Core = findCore(File);
  for (const Segment &S : File.Segments) {
    uint64_t At = S.Memory.Begin;
    if (S.IsExecutable && S.IsWritable)
      Out.push_back({Mechanism::XOM, At, "a segment of code is writable"});
    else if (S.IsExecutable && !S.FileOffset)
      Out.push_back({Mechanism::XOM, At, "the headers are executable"});
    else if (!S.IsExecutable && At < Core.End + GapSize &&
             Core.Begin < S.Memory.End + GapSize &&
             !(Core.contains(S.Memory) && holdsOnlyUnwindTables(File, S)))
      Out.push_back(
          {Mechanism::XOM, At, "a segment of data is too close to the code"});
  }
  for (const Section &S : File.Sections)
    if (const Segment *Home = File.segmentAt(S.Memory.Begin);
        Home && Home->IsExecutable && !S.IsExecutable)
      Out.push_back({Mechanism::XOM, S.Memory.Begin,
                     "a section of data lies among the code"});
}
