//===- Builder.h - Emit x86-64 instructions -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// One method per instruction, source first as in AT&T syntax, so that a pass
// reads like the assembly that it emits.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_X86_BUILDER_H
#define BACKSTOP_X86_BUILDER_H

#include "X86/Address.h"
#include "X86/ISA.h"
#include "llvm/CodeGen/MachineInstrBuilder.h"

namespace backstop::x86 {

class Builder {
public:
  /// Inserts before \p Where.
  Builder(const ISA &X86, llvm::MachineBasicBlock &MBB,
          llvm::MachineBasicBlock::iterator Where, llvm::DebugLoc Loc = {},
          llvm::MachineInstr::MIFlag Flag = llvm::MachineInstr::NoFlags)
      : X86(X86), MBB(MBB), Where(Where), Loc(std::move(Loc)), Flag(Flag) {}

  void load(Address From, llvm::MCRegister To);
  void loadVariable(const char *Symbol, llvm::MCRegister To);
  void store(llvm::MCRegister From, Address To);
  void storeZero(Address To);
  /// \p Value is a 32-bit immediate or a symbol.
  void storeConstant(const llvm::MachineOperand &Value, Address To);
  /// Stores a whole vector register, or the low 16 bits of a mask register.
  void storeVector(llvm::MCRegister From, Address To);
  void loadSigned32(Address From, llvm::MCRegister To);
  /// The verifier rejects a read of a register that is not live, and a later
  /// range check takes one that is not read for its own use.
  void push(llvm::MCRegister Reg, bool IsLive);
  void pop(llvm::MCRegister Reg);
  void push(Address From);
  /// \p To is worked out after rsp has moved.
  void pop(Address To);
  void pushFlags(bool AreLive);
  /// Emits nothing if the two are the same.
  void move(llvm::MCRegister From, llvm::MCRegister To);
  void exchange(llvm::MCRegister One, llvm::MCRegister Other);
  void moveIf(unsigned Condition, llvm::MCRegister From, llvm::MCRegister To);
  void loadConstant(uint64_t Value, llvm::MCRegister To);
  /// A store of a register that liveness may not know to hold a value. It does
  /// not keep the register live, so no range check may be placed afterwards.
  void spill(llvm::MCRegister From, Address To);
  /// lea, or mov where that is the same. Ignores the segment.
  void loadAddress(Address Of, llvm::MCRegister To);
  void loadAddress(llvm::MCSymbol *Label, llvm::MCRegister To);
  /// Loads the address of the global or external symbol that \p Symbol names.
  void loadFromGOT(llvm::MachineOperand Symbol, llvm::MCRegister To);
  /// Needs BMI2.
  void rotateRight(unsigned Bits, llvm::MCRegister From, llvm::MCRegister To);
  /// Loads the offset from %fs of the initial-exec variable \p Symbol.
  void loadThreadOffset(const char *Symbol, llvm::MCRegister To);

  // These overwrite the flags.
  void popFlags();
  void addRegister(llvm::MCRegister From, llvm::MCRegister To);
  void addWord(Address From, llvm::MCRegister To);
  void addConstant(int32_t Value, Address To);
  /// Adds the word at the hidden symbol \p Symbol.
  void addVariable(const char *Symbol, llvm::MCRegister To);
  void subtractVariable(const char *Symbol, llvm::MCRegister From);
  void subtractAddressOf(const char *Symbol, llvm::MCRegister From);
  /// These set the flags for \p Reg minus the other operand.
  void compareToAddressOf(const char *Symbol, llvm::MCRegister Reg);
  void compareToConstant(int32_t Value, llvm::MCRegister Reg);
  /// Takes the address for an immediate, which suits the kernel's code model.
  void compareToSymbol(const char *Symbol, llvm::MCRegister Reg);
  void compareToRegister(llvm::MCRegister Other, llvm::MCRegister Reg);
  void compareToVariable(const char *Symbol, llvm::MCRegister Reg);
  void xorInto(llvm::MCRegister From, Address To);
  void xorConstant(int32_t Value, Address To);
  void shiftRight(unsigned Bits, llvm::MCRegister Reg);
  void setBit(unsigned Bit, llvm::MCRegister Reg);
  void clearBit(unsigned Bit, llvm::MCRegister Reg);
  void clear(llvm::MCRegister Reg);
  void compare(llvm::MCRegister Reg, Address With);
  void compare32(int32_t Value, Address With);
  void testByte(uint8_t Mask, Address Of);
  void testByte(uint8_t Mask, llvm::MCRegister Of);
  void andConstant(int32_t Mask, llvm::MCRegister Into);

  /// The jumps also add \p To as a successor.
  void jumpIf(unsigned Condition, llvm::MachineBasicBlock &To);
  void jump(llvm::MachineBasicBlock &To);
  /// Calls a hidden routine that keeps every register but the flags.
  llvm::MachineInstrBuilder callPreserving(llvm::StringRef Symbol);
  /// As callPreserving(), for a routine that writes nothing of the program's
  /// either. Other passes may overlook such a call.
  llvm::MachineInstrBuilder callInert(llvm::StringRef Symbol);
  void trap();
  /// A trap whose encoding names two operands, for its handler to read.
  void trapNaming(Address First, llvm::MCRegister Second);

  llvm::MachineInstrBuilder build(unsigned Opcode);

private:
  /// `Opcode Symbol(%rip), To`
  void buildRelative(unsigned Opcode, const llvm::MachineOperand &Symbol,
                     llvm::MCRegister To);

  const ISA &X86;
  llvm::MachineBasicBlock &MBB;
  llvm::MachineBasicBlock::iterator Where;
  llvm::DebugLoc Loc;
  llvm::MachineInstr::MIFlag Flag;
};

/// Whether \p MI is one of the program's own calls, and no tail call.
bool isOrdinaryCall(const llvm::MachineInstr &MI);

/// Whether the next thing to run after \p Call is a trap.
bool trapsOnReturn(const llvm::MachineInstr &Call);

} // namespace backstop::x86

#endif // BACKSTOP_X86_BUILDER_H
