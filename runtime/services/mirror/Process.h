//===- Process.h - The mirror's sealed state --------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The mirror's read-only state, and the pthread key through which mechanisms
// learn that a thread ends. Only the mirror includes this file; Mirror.h has
// what other layers may ask.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SERVICES_MIRROR_PROCESS_H
#define BACKSTOP_SERVICES_MIRROR_PROCESS_H

#include "core/Sealed.h"
#include "core/Shared.h"
#include "services/mirror/Mirror.h"
#include "services/mirror/MirrorExports.h"

namespace backstop {

struct ProcessState {
  /// Whether the mirror has started.
  bool HasMirror;
  /// Whether a constructor has started it, and so tried to take TSDKey.
  bool IsMirrorFinished;
  /// The origin, if some thread may lack the base or a mechanism has called
  /// recordOrigin(). Otherwise it is zero.
  uintptr_t RecordedOrigin;
  /// Why the base cannot be set, or zero.
  long BaseError;
  /// Whether slots are mapped when code faults on them.
  bool CatchesFaults;
  /// Whether the executable has the mirror's interposers.
  bool HasInterposers;
  /// Whether the program's changes of signal masks come to FaultMask.cpp.
  bool SeesMasks;

  /// Whether a mechanism has called startWithoutMirror().
  bool IsMirrorOptional;

  bool HasTSDKey;
  /// The destructor of this thread-specific data key runs as a thread ends.
  pthread_key_t TSDKey;
  Successors Next;
};

// NOLINTNEXTLINE(bugprone-dynamic-static-initializers): it has no initialiser.
extern Sealed<ProcessState> Process __attribute__((visibility("hidden")));

/// Takes the pthread key, if this copy of the runtime has none, and seals
/// \p State.
void finishStartUp(ProcessState &State);

/// Sets the calling thread up, once the mirror has started.
void adoptThread();

/// Does the part of that which can fail, and returns zero or the error.
long mapOwnStack();

/// Has faults give slots or the base, although none may ever come. A copy of
/// the runtime that can be unloaded changes less of its host than catchFaults()
/// does.
void catchFaultsAsPrecaution();

/// Whether that has been done, by this copy or for it.
bool hasTakenPrecaution();

/// Puts the mirror's handler of SIGSEGV in front of the program's, and does no
/// more than that.
void watchFaults();

/// Called when the mirror starts sparse, or has become so.
void followRetiredAddresses();

// These add the hooks that serve the functions of backstop.h for stacks.
void addCopyHooks();
void addOnDemandHooks();

} // namespace backstop

#endif // BACKSTOP_SERVICES_MIRROR_PROCESS_H
