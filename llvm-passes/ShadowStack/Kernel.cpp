//===- Kernel.cpp - The shadow stack in kernel code -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ShadowStack/Kernel.h"
#include "Support/Environment.h"
#include "abi/Kernel.h"
#include "llvm/IR/Function.h"

using namespace llvm;
using namespace backstop;
using namespace backstop::shadowstack;
using x86::Address;
using x86::Builder;
using x86::ScratchPool;

namespace {

class FixedDistance final : public Layout {
public:
  void save(Builder &B, ScratchPool &Pool, Address ReturnSlot,
            MCRegister Value) override {
    if (!Value) {
      Value = takeFree(B, Pool);
      B.load(ReturnSlot, Value);
    }
    B.store(Value, shadowSlot(ReturnSlot));
  }

  MCRegister fetch(Builder &B, ScratchPool &Pool, Address ReturnSlot,
                   MCRegister Into) override {
    if (!Into)
      Into = takeFree(B, Pool);
    B.load(shadowSlot(ReturnSlot), Into);
    return Into;
  }

  bool fetchUsesRedZone(const ScratchPool &) const override { return false; }

private:
  static MCRegister takeFree(Builder &B, ScratchPool &Pool) {
    assert(Pool.countFree() &&
           "an interrupt would overwrite a register that is kept below rsp");
    return Pool.take(B);
  }

  static Address shadowSlot(Address ReturnSlot) {
    ReturnSlot.Offset += kernel::ShadowDistance;
    return ReturnSlot;
  }
};

} // namespace

std::unique_ptr<Layout> shadowstack::createKernelLayout() {
  return std::make_unique<FixedDistance>();
}

StringRef shadowstack::findKernelObstacle(const Function &F,
                                          const Settings &Wanted) {
  if (!isInKernel(F))
    return "its module mixes kernel code with code for a process";
  if (Wanted.Traditional || Wanted.Overwrite || Wanted.expectsRaces() ||
      Wanted.Zero || Wanted.OnMismatch == Response::Recover)
    return "kernel code has only the default form of the shadow stack, and "
           "cannot recover";
  return {};
}

x86::RegSet shadowstack::unreadBy(const x86::ISA &X86,
                                  const MachineInstr &Exit) {
  x86::RegSet Unread = x86::AllScratch;
  for (const MachineOperand &MO : Exit.all_uses())
    Unread &= ~X86.setOf(MO.getReg());
  return Unread;
}

bool shadowstack::hasFreeRegisters(const x86::ISA &X86, MachineFunction &MF,
                                   const Plan &P) {
  x86::RegSet Usable = X86.usableIn(MF);
  if (P.of(MF.front()) == Place::Shadow &&
      !(Usable & ~X86.liveInto(MF.front())))
    return false;
  return all_of(MF, [&](MachineBasicBlock &MBB) {
    return P.of(MBB) != Place::Shadow ||
           all_of(exitsOf(MBB), [&](const MachineInstr &Exit) {
             return Usable & unreadBy(X86, Exit);
           });
  });
}
