//===- Opcodes.h - LLVM's X86 opcodes, by name ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// LLVM does not install the X86 target's headers, and renumbers its opcodes in
// each release. This is the only code that matches the names of opcodes, or
// that reads the target's private flags.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_HOST_OPCODES_H
#define BACKSTOP_HOST_OPCODES_H

#include <cstdint>
#include <optional>
#include <vector>

namespace llvm {
class MachineInstr;
class MCInstrInfo;
class Twine;
} // namespace llvm

namespace backstop::host {

enum class Family : uint8_t {
#define FAMILY(Name, ...) Name,
#include "Host/OpcodeFamilies.def"
};

class Opcodes {
public:
  /// Stops the compiler if \p Info lacks an opcode of Opcodes.def.
  explicit Opcodes(const llvm::MCInstrInfo &Info);

#define OPCODE(Name) unsigned Name = 0;
#include "Host/Opcodes.def"

  bool isIn(Family Which, unsigned Opcode) const;
  bool isIn(Family Which, const llvm::MachineInstr &MI) const;

  /// Whether \p MI is expanded to other instructions when it is printed.
  static bool isPseudo(const llvm::MachineInstr &MI);

private:
  const llvm::MCInstrInfo &Info;
  /// A bit for each family, by opcode. An entry is filled when it is first
  /// needed, since a module uses few of the opcodes.
  mutable std::vector<std::optional<uint64_t>> Families;
};

/// Stops the compiler because LLVM's X86 target has no \p What.
[[noreturn]] void reportMissing(const llvm::Twine &What);

} // namespace backstop::host

#endif // BACKSTOP_HOST_OPCODES_H
