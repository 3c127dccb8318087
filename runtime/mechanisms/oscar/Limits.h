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

/// Whether a call that aliases or moves a mapping may be tried. OpenSSH's
/// filter kills a process that makes one, but merely refuses shared memory.
bool mayRemap();

void readAddressLimit();
/// Returns RLIMIT_AS as it was last read, which is all ones if there is none.
size_t knownAddressLimit();

void readMappingLimit();
size_t knownMappingLimit();

/// Keeps count of the heap's mappings. The kernel merges some, so the count may
/// be too high.
void countMappings(intptr_t Change);

/// Counts the mappings that are not the heap's anew, which is slow.
void recountMappings();

/// Notes that the kernel has refused to split a mapping.
void noteNoMappingLeft();

/// Whether a mapping may be spent merely to free page tables.
bool areMappingsPlentiful();

/// Whether to leave a freed object accessible, with its memory held, rather
/// than split a mapping. This is only ever so under oscar_at_limit=continue.
bool mustSpareMappings();

/// Notes that a freed object stays accessible, and warns the first time.
void noteDeferral();

/// Sets \p HasHappened, and returns whether it was clear.
bool isFirstTime(bool &HasHappened);

/// Stops the program, because a freed object cannot be made inaccessible.
[[noreturn]] void failToRevoke(long Error);

} // namespace backstop::oscar

#endif // BACKSTOP_MECHANISMS_OSCAR_LIMITS_H
