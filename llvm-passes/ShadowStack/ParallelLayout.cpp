//===- ParallelLayout.cpp - A slot for each address -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ShadowStack/Layout.h"
#include "abi/Mirror.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"

using namespace llvm;
using namespace backstop;
using namespace backstop::shadowstack;
using x86::Address;
using x86::Builder;
using x86::ScratchPool;

namespace {

class Parallel final : public Layout {
public:
  Parallel(const x86::ISA &X86, bool Zeroes, bool CanRotate)
      : X86(X86), Zeroes(Zeroes), CanRotate(CanRotate) {}

  void save(Builder &B, ScratchPool &Pool, Address ReturnSlot,
            MCRegister Value) override {
    MCRegister Slot = Pool.take(B);
    if (!Value) {
      Value = Pool.take(B);
      B.load(ReturnSlot, Value);
    }
    B.store(Value, shadowSlot(B, ReturnSlot, Slot));
  }

  MCRegister fetch(Builder &B, ScratchPool &Pool, Address ReturnSlot,
                   MCRegister Into) override {
    if (!Into)
      Into = Pool.take(B);
    Address Slot = shadowSlot(B, ReturnSlot, Zeroes ? Pool.take(B) : Into);
    B.load(Slot, Into);
    if (Zeroes)
      B.storeZero(Slot);
    return Into;
  }

  bool fetchUsesRedZone(const ScratchPool &Pool) const override {
    return Pool.countFree() < (Zeroes ? 2 : 1);
  }

private:
  /// Computes in \p Reg the slot of the return address at \p ReturnSlot.
  Address shadowSlot(Builder &B, Address ReturnSlot, MCRegister Reg) const {
    // The address is even, so rotating it halves it.
    if (CanRotate && ReturnSlot.Offset == 0) {
      B.rotateRight(BACKSTOP_SLOT_SHIFT, ReturnSlot.Base, Reg);
    } else {
      B.loadAddress(ReturnSlot, Reg);
      B.shiftRight(BACKSTOP_SLOT_SHIFT, Reg);
    }
    return {Reg, 0, X86.GS};
  }

  const x86::ISA &X86;
  bool Zeroes;
  bool CanRotate;
};

} // namespace

std::unique_ptr<Layout>
shadowstack::createParallelLayout(const x86::ISA &X86,
                                  const MachineFunction &MF, bool Zeroes) {
  return std::make_unique<Parallel>(X86, Zeroes,
                                    X86.hasBMI2(MF.getSubtarget()));
}
