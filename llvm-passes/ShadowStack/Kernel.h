//===- Kernel.h - The shadow stack in kernel code ---------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Kernel code keeps each copy at a fixed distance from the return address, as
// abi/Kernel.h lays down:
//
//     mov  (%rsp), %r11             # save
//     mov  %r11, DISTANCE(%rsp)
//     ...
//     mov  DISTANCE(%rsp), %r11     # check
//     cmp  %r11, (%rsp)
//     jne  1f
//     ret
// 1:  ud1  (%rsp), %r11
//
// That names no symbol and no segment, and writes nothing below rsp.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SHADOWSTACK_KERNEL_H
#define BACKSTOP_SHADOWSTACK_KERNEL_H

#include "ShadowStack/Layout.h"
#include "ShadowStack/Plan.h"

namespace backstop::shadowstack {

std::unique_ptr<Layout> createKernelLayout();

/// Why kernel code in \p F cannot have the settings \p Wanted, or an empty
/// string.
llvm::StringRef findKernelObstacle(const llvm::Function &F,
                                   const Settings &Wanted);

/// The scratch registers whose values \p Exit does not need.
x86::RegSet unreadBy(const x86::ISA &X86, const llvm::MachineInstr &Exit);

/// Whether \p P finds a free register at the entry and the exits of \p MF.
/// Kernel code has no red zone in which to keep one meanwhile.
bool hasFreeRegisters(const x86::ISA &X86, llvm::MachineFunction &MF,
                      const Plan &P);

} // namespace backstop::shadowstack

#endif // BACKSTOP_SHADOWSTACK_KERNEL_H
