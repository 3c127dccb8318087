//===- Anchor.h - A return stack that follows the frame -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A return stack is compact, so its top usually lies far above the slots of the
// newest frame. A function with an anchor continues the return stack at a slot
// that follows from its frame's address, and keeps the old pointer there. It
// has one of two reasons:
//
// - After longjmp, or code that may overwrite r14, nothing trustworthy points
//   to the return stack, which has to be found again.
// - One of its locals may serve as a stack, whose return addresses then lie in
//   that local's slots. Nothing may be live below rsp, where calls and the
//   kernel's signal frames go.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SPLITSTACK_ANCHOR_H
#define BACKSTOP_SPLITSTACK_ANCHOR_H

#include "X86/Builder.h"
#include "llvm/Support/Error.h"

namespace backstop::splitstack {

enum class Anchor : uint8_t {
  None,
  /// Near the slot of the return address, from the function's entry on.
  Top,
  /// Near the slot of the frame's lowest address, from the prologue on.
  Bottom,
  /// At the top at first. The runtime then moves it along with the stack
  /// pointer, whose distance from there is not constant.
  Moving,
};

/// Returns the kind of anchor that \p MF needs. The answer is the same before
/// and after the frame is laid out.
Anchor anchorOf(const x86::ISA &X86, const llvm::MachineFunction &MF);

/// Whether the anchor lies below the locals. The frame then has to exist on
/// every path, or a signal handler's return stack could run over the anchor.
inline bool isBelowLocals(Anchor Kind) { return Kind >= Anchor::Bottom; }

/// Whether \p MI is part of the code that finds the anchor again.
bool isAnchorCode(const llvm::MachineInstr &MI);

/// Whether \p MI brings the anchor to the bottom of the frame. For
/// Anchor::Bottom it only marks the place where the anchor is first set.
bool isAnchorMove(const llvm::MachineInstr &MI);

/// Adds the code that moves the anchor, and the code that finds it again. This
/// must run before calls are routed.
llvm::Error followAnchor(const x86::ISA &X86, llvm::MachineFunction &MF,
                         Anchor Kind);

/// Puts the address of the anchor in r11. r14 has the value that it has at the
/// function's entry or, for Anchor::Bottom, in its body.
void locateAnchor(const x86::ISA &X86, x86::Builder &B, Anchor Kind);

} // namespace backstop::splitstack

#endif // BACKSTOP_SPLITSTACK_ANCHOR_H
