//===- Plugin.h - How LLVM runs the plugin --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Host/ holds all that depends on the version of LLVM that loads the plugin.
// The rest of the plugin says at which stage a pass runs, and Host/Plugin.cpp
// knows where that stage lies in LLVM's pipeline.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_HOST_PLUGIN_H
#define BACKSTOP_HOST_PLUGIN_H

#include "llvm/ADT/SmallVector.h"
#include "llvm/IR/PassManager.h"
#include <map>

namespace llvm {
class ModulePass;
class TargetMachine;
} // namespace llvm

namespace backstop::host {

/// The points in code generation at which a machine pass can run, in order.
enum class Stage : uint8_t {
  /// Instructions are selected, and no machine pass has optimised them.
  AfterSelection,
  /// Registers are still virtual, and the frame is not laid out.
  BeforeRegAlloc,
  /// For passes that keep a register from the allocator in the finished blocks.
  ReserveRegisters,
  /// Registers are allocated, but the frame is not laid out.
  BeforeFrameLowering,
  /// For passes that reorder blocks. From here on the frame and the exits are
  /// final, while debug values and unwind tables are still to be worked out.
  Layout,
  /// For passes that check memory accesses.
  AccessChecks,
  /// For passes that protect returns. They see which registers the access
  /// checks take, and their own accesses get no checks.
  Returns,
  /// LLVM has worked out where the variables are.
  AfterDebugValues,
  /// LLVM has repaired the unwind tables, and changes the code no further.
  BeforePrinting,
};

/// The passes to add to one code generator.
struct CodeGenPipeline {
  /// These run first, in order. The code generator takes them over.
  llvm::SmallVector<llvm::ModulePass *, 2> ModulePasses;
  /// Each is the ID of a registered pass. Within a stage they run in order.
  std::multimap<Stage, char *> MachinePasses;

  void add(Stage When, char &ID) { MachinePasses.emplace(When, &ID); }
};

// The entry points call these two, which Pipeline.cpp defines.

/// Adds the passes that run before the optimiser, while each function is still
/// as the user wrote it.
void addEarlyPasses(llvm::ModulePassManager &Passes);

CodeGenPipeline buildCodeGenPipeline(const llvm::TargetMachine &Target);

} // namespace backstop::host

#endif // BACKSTOP_HOST_PLUGIN_H
