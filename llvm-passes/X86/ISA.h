//===- ISA.h - x86-64 opcodes and registers -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Gives the passes the opcodes and registers of LLVM's X86 target, whose
// headers are not installed. They are looked up by name, and a missing one is
// fatal.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_X86_ISA_H
#define BACKSTOP_X86_ISA_H

#include "Host/Opcodes.h"
#include "X86/Target.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/MC/MCRegister.h"
#include <array>
#include <cstdint>
#include <vector>

namespace llvm {
class MachineBasicBlock;
class MachineFunction;
class MachineInstr;
class MCRegisterClass;
class MCRegisterInfo;
class TargetSubtargetInfo;
} // namespace llvm

namespace backstop::x86 {

using host::Family;

/// The operands of a memory reference, relative to the first.
enum AddressOperand { Base, Scale, Index, Disp, Segment, NumAddressOperands };

/// Condition codes, as the hardware encodes them.
inline constexpr unsigned CondBelow = 2, CondNoCarry = 3, CondEqual = 4,
                          CondNotEqual = 5, CondBelowOrEqual = 6, CondAbove = 7,
                          CondLess = 12, CondGreaterOrEqual = 13;

constexpr unsigned opposite(unsigned Condition) { return Condition ^ 1; }

class ISA : public host::Opcodes {
public:
  explicit ISA(const llvm::TargetSubtargetInfo &STI);

  llvm::MCRegister RAX, RSP, SPL, RBP, RSI, RDI, R10, R11, R14, RIP, DS, FS, GS,
      EFLAGS;
  /// The registers of ScratchRegisters, and their low halves.
  std::array<llvm::MCRegister, NumScratch> Scratch;
  std::array<llvm::MCRegister, NumScratch> Scratch32;
  /// The operand flags for sym@GOTTPOFF and sym@GOTPCREL.
  unsigned GotTpOff = 0, GotPCRel = 0;

  bool hasBMI2(const llvm::TargetSubtargetInfo &STI) const;

  /// The 64-bit general register that \p Reg is part of, if any.
  llvm::MCRegister wholeOf(llvm::MCRegister Reg) const {
    return Wholes[Reg.id()];
  }
  /// The part of \p Whole that corresponds to the general register \p Like.
  llvm::MCRegister samePartOf(llvm::MCRegister Whole, llvm::MCRegister Like,
                              const llvm::MCRegisterInfo &Registers) const;
  bool isMask(llvm::MCRegister Reg) const;
  /// Whether \p Reg is ah, bh, ch or dh.
  bool isHighByte(llvm::MCRegister Reg) const;
  /// The size of a general or vector register, or else zero.
  unsigned bytesOf(llvm::MCRegister Reg) const { return Sizes[Reg.id()]; }

  /// The scratch register that overlaps \p Reg, if any.
  RegSet setOf(llvm::MCRegister Reg) const { return Overlaps[Reg.id()]; }
  /// The scratch registers that \p MI names. Register masks do not count.
  RegSet operandsOf(const llvm::MachineInstr &MI) const;
  RegSet liveInto(const llvm::MachineBasicBlock &MBB) const;
  /// The scratch registers that \p MF's callers expect it to overwrite.
  RegSet usableIn(const llvm::MachineFunction &MF) const;

  /// Removes the most preferred register from \p Set, which must not be empty.
  llvm::MCRegister take(RegSet &Set) const;

private:
  void findOperandFlags(const llvm::TargetSubtargetInfo &STI);
  void findRegisters(const llvm::TargetSubtargetInfo &STI);
  void findRegisterClasses(const llvm::TargetSubtargetInfo &STI);

  unsigned FeatureBMI2 = 0;

  std::vector<RegSet> Overlaps;
  std::vector<llvm::MCRegister> Wholes;
  std::vector<uint8_t> Sizes;
  const llvm::MCRegisterClass *Masks = nullptr, *HighBytes = nullptr;
};

/// Whether \p MF is for x86-64 Linux.
bool isSupportedTarget(const llvm::MachineFunction &MF);

/// Whether indirect branches in \p MF's module must land on endbr64.
bool tracksBranches(const llvm::MachineFunction &MF);

/// Whether \p MI is `xchg %r14, %rsp`, by which code that has two stacks goes
/// from one to the other.
bool isStackExchange(const ISA &X86, const llvm::MachineInstr &MI);

/// Whether \p MI is inline assembly that holds more than white space.
bool isAssemblyWithCode(const llvm::MachineInstr &MI);

} // namespace backstop::x86

#endif // BACKSTOP_X86_ISA_H
