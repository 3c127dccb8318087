//===- UnwindTables.cpp - Read .eh_frame and the exception tables ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "UnwindTables.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/DebugInfo/DWARF/DWARFDataExtractor.h"
#include "llvm/DebugInfo/DWARF/DWARFDebugFrame.h"

using namespace llvm;
using namespace llvm::dwarf;
using namespace backstop::verify;

static DWARFDataExtractor extractorFor(ArrayRef<uint8_t> Bytes) {
  return {toStringRef(Bytes), /*IsLittleEndian=*/true, /*AddressSize=*/8};
}

/// Reads the call-site table of the language-specific data in \p Bytes.
static Error readHandlers(ArrayRef<uint8_t> Bytes, uint64_t Start, Frame &Out) {
  DWARFDataExtractor Data = extractorFor(Bytes);
  DataExtractor::Cursor At(0);
  // Only a function in several sections has a base of its own for its pads.
  if (Data.getU8(At) != DW_EH_PE_omit)
    return At.takeError();
  if (Data.getU8(At) != DW_EH_PE_omit)
    Data.getULEB128(At);
  uint8_t Encoding = Data.getU8(At);
  auto Number = [&]() -> uint64_t {
    return Encoding == DW_EH_PE_uleb128 ? Data.getULEB128(At) : Data.getU32(At);
  };
  uint64_t Size = Data.getULEB128(At);
  for (uint64_t First = At.tell(); At && At.tell() - First < Size;) {
    uint64_t Begin = Start + Number();
    uint64_t End = Begin + Number();
    if (uint64_t Pad = Number())
      Out.Handlers.push_back({{Begin, End}, Start + Pad});
    Data.getULEB128(At);
  }
  return At.takeError();
}

static void readPushedArguments(const FDE &Entry, Frame &Out) {
  uint64_t Address = Entry.getInitialLocation();
  for (const CFIProgram::Instruction &Step : Entry.cfis()) {
    if (is_contained<uint8_t>({DW_CFA_advance_loc, DW_CFA_advance_loc1,
                               DW_CFA_advance_loc2, DW_CFA_advance_loc4},
                              Step.Opcode))
      Address += Step.Ops[0];
    else if (Step.Opcode == DW_CFA_GNU_args_size)
      Out.PushedArguments[Address] = Step.Ops[0];
  }
}

Error backstop::verify::readUnwindTables(Binary &File) {
  const Section *Table = File.sectionNamed(".eh_frame");
  if (!Table)
    return Error::success();
  DWARFDebugFrame Entries(Triple::x86_64, /*IsEH=*/true, Table->Memory.Begin);
  if (Error E = Entries.parse(extractorFor(
          File.bytesAt(Table->Memory.Begin).take_front(Table->Memory.size()))))
    return createStringError(".eh_frame: " + toString(std::move(E)));

  for (const FrameEntry &Each : Entries) {
    const auto *Entry = dyn_cast<FDE>(&Each);
    if (!Entry || !Entry->getAddressRange())
      continue;
    uint64_t Start = Entry->getInitialLocation();
    if (Entry->getAddressRange() > File.bytesAt(Start).size())
      continue;
    Frame &Out = File.Frames[Start] = {};
    Out.End = Start + Entry->getAddressRange();
    std::optional<uint64_t> Data = Entry->getLSDAAddress();
    if (!Data || File.bytesAt(*Data).empty())
      continue;
    if (Error E = readHandlers(File.bytesAt(*Data), Start, Out))
      return createStringError("an exception table: " + toString(std::move(E)));
    readPushedArguments(*Entry, Out);
  }
  return Error::success();
}
