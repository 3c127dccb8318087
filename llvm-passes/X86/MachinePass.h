//===- MachinePass.h - The base of the machine passes ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_X86_MACHINEPASS_H
#define BACKSTOP_X86_MACHINEPASS_H

#include "X86/ISA.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include <memory>

namespace backstop::x86 {

/// Looks up the target's opcodes and registers once for each module, and only
/// if the pass has work to do there.
class MachinePass : public llvm::MachineFunctionPass {
public:
  explicit MachinePass(char &ID) : MachineFunctionPass(ID) {}

  bool doFinalization(llvm::Module &) override {
    Known.reset();
    return false;
  }

protected:
  const ISA &isaOf(const llvm::MachineFunction &MF) {
    assert(isSupportedTarget(MF) &&
           "a pass must refuse or skip other targets before it reads the code");
    if (!Known)
      Known = std::make_unique<ISA>(MF.getSubtarget());
    return *Known;
  }

private:
  std::unique_ptr<ISA> Known;
};

} // namespace backstop::x86

#endif // BACKSTOP_X86_MACHINEPASS_H
