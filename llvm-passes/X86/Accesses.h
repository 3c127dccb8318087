//===- Accesses.h - The memory that an instruction touches ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Derived from the instruction descriptions. These leave out some loads and
// invent others, so a memory operand counts as a read unless the instruction is
// known to be a plain store, and an instruction that declares an access without
// such an operand must be known by name. Anything else is unclassified.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_X86_ACCESSES_H
#define BACKSTOP_X86_ACCESSES_H

#include "X86/Address.h"
#include "X86/ISA.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/MC/MCInstrDesc.h"
#include <optional>

namespace backstop::x86 {

/// How a gather or a scatter uses the vector in its address's index.
struct Lanes {
  unsigned Count = 0;
  unsigned IndexBytes = 0;
  unsigned ElementBytes = 0;
  /// A mask register, or a vector whose elements' signs enable the lanes.
  llvm::MCRegister Mask;
};

struct Access {
  /// The first byte. Any others follow it, or precede it, without a gap.
  Address Where;
  bool Reads = false;
  bool Writes = false;
  /// Whether the instruction faults if that byte cannot be accessed.
  bool IsCertain = false;
  Lanes Vector = {};
};

using Accesses = llvm::SmallVector<Access, 2>;

/// Returns what \p MI touches, apart from the words that it pushes or pops,
/// absolute 64-bit addresses, and whatever its callee does. Of inline assembly,
/// only memory operands and string instructions are seen, and in a kernel the
/// references through a register operand. No value means that \p MI cannot be
/// classified.
std::optional<Accesses> findAccesses(const ISA &X86,
                                     const llvm::MachineInstr &MI);

/// The first operand of the only memory reference that \p Desc has.
std::optional<unsigned> findAddress(const llvm::MCInstrDesc &Desc);

} // namespace backstop::x86

#endif // BACKSTOP_X86_ACCESSES_H
