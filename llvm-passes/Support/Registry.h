//===- Registry.h - How a mechanism joins the plugin ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A mechanism of abi/Mechanisms.def that changes the code defines one static
// object of a class derived from MechanismHooks. The shared passes call each
// hook for all mechanisms, in the order of that file, before they go on to the
// next.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SUPPORT_REGISTRY_H
#define BACKSTOP_SUPPORT_REGISTRY_H

#include "Host/Plugin.h"
#include "abi/Mechanisms.h"

namespace backstop {

class MechanismHooks {
public:
  /// Registers this object for \p Id.
  explicit MechanismHooks(Mechanism Id);
  MechanismHooks(const MechanismHooks &) = delete;
  MechanismHooks &operator=(const MechanismHooks &) = delete;
  virtual ~MechanismHooks() = default;

  Mechanism id() const { return Id; }

  /// Records the plugin's options in the module, where they survive LTO.
  /// Returns false if they do not ask for this mechanism.
  virtual bool recordRequest(llvm::Module &) const = 0;
  virtual bool isRequested(const llvm::Module &) const = 0;

  // The following are called only for a module that asks for the mechanism.

  /// Runs before inlining, if the optimiser runs at all.
  virtual void beforeOptimization(llvm::Module &) const {}
  /// Runs as code generation starts, before the object's notes are written.
  virtual void amendNotes(llvm::Module &) const {}
  /// Adds the functions that the other mechanisms have to see.
  virtual void prepareFirst(llvm::Module &) const {}
  /// Makes the changes to the IR that must wait for the optimiser and for LTO.
  virtual void prepare(llvm::Module &) const {}
  /// Runs once the other mechanisms have added all their calls.
  virtual void prepareLast(llvm::Module &) const {}
  /// Whether the runtime will hide the module's code with a protection key.
  virtual bool hidesCodeWithKey(const llvm::Module &) const { return false; }

  /// Is called before any module is seen, so each pass has to leave alone the
  /// modules that do not ask for it.
  virtual void addMachinePasses(host::CodeGenPipeline &) const {}

private:
  Mechanism Id;
};

using MechanismList = llvm::SmallVector<const MechanismHooks *, NumMechanisms>;

MechanismList registeredMechanisms();
MechanismList requestedMechanisms(const llvm::Module &M);

bool isRequested(const llvm::Module &M, Mechanism Id);
bool isAnyRequested(const llvm::Module &M);

/// Whether some mechanism has a protection key hide \p M's code.
bool isCodeHiddenWithKey(const llvm::Module &M);

} // namespace backstop

#endif // BACKSTOP_SUPPORT_REGISTRY_H
