//===- Limits.h - What to do when something runs out ------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Code that fails to get a resource notes which one was short. Retry.h then
// decides what to do, once the thread has unlocked its subheap. Only a lack of
// memory is an ordinary failure.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_OSCAR_LIMITS_H
#define BACKSTOP_MECHANISMS_OSCAR_LIMITS_H

#include "base/Base.h"

namespace backstop::oscar {

enum class Shortage : uint8_t {
  Memory,
  /// The request is so large that giving back addresses would not help.
  Hopeless,
  Mappings,
  Addresses,
  Sharing,
};

void noteShortage(Shortage What);
/// Notes why a system call that makes a mapping has given \p Error.
void noteMappingError(long Error);

/// Returns the shortage that the calling thread noted last.
Shortage latestShortage();

// An allocation is about to fail. These stop the program, or warn once under
// oscar_at_limit=continue.
void reportLackOfMappings();
void reportLackOfAddresses(const char *Why);

/// Makes isSharingRefused() true, and warns the first time.
void noteSharingRefused();

/// Whether a sandbox has refused to alias memory.
bool isSharingRefused();

void readMappingLimit();
size_t knownMappingLimit();

/// Keeps count of the heap's mappings, and warns as they near the limit. The
/// kernel merges some, so the count may be too high.
void countMappings(intptr_t Change);

/// Whether a mapping may be spent merely to free page tables.
bool areMappingsPlentiful();

/// Whether to leave a freed object accessible, with its memory held, rather
/// than split a mapping. This is only ever so under oscar_at_limit=continue.
bool mustSpareMappings();

/// Stops the program, because a freed object cannot be made inaccessible.
[[noreturn]] void failToRevoke(long Error);

} // namespace backstop::oscar

#endif // BACKSTOP_MECHANISMS_OSCAR_LIMITS_H
