//===- Arena.h - Address space, and who has it ------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Bags and metadata are cut from regions, which all threads share. Each size
// class has regions of its own, so that no index leads from one class into
// another. Little is mapped ahead of need, since limits on address space and on
// locked memory count it. Nothing is cut twice.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_FREEGUARD_ARENA_H
#define BACKSTOP_MECHANISMS_FREEGUARD_ARENA_H

#include "base/Range.h"
#include "mechanisms/freeguard/Config.h"
#include "services/heap/Mutex.h"

namespace backstop::freeguard {

/// The functions below need this held, unless they say otherwise.
// NOLINTNEXTLINE(bugprone-dynamic-static-initializers): it has no initialiser.
extern heap::Mutex ArenaMutex __attribute__((visibility("hidden")));

/// Returns whole granules for a bag of \p Class, or 0. They follow a gap whose
/// size is put in \p Gap. Those of EmptyClass are inaccessible.
uintptr_t cutBag(unsigned Class, size_t Size, size_t &Gap);

/// Returns a range that holds every bag.
Range boundsOfBags();

/// Whether \p Address lies in the inaccessible page at either end of a class's
/// latest region. It needs no lock.
bool isFence(uintptr_t Address);

/// Maps zeroed pages again where pages that were cut have been unmapped. Fails
/// if something else is there by now. It needs no lock.
bool mapAgain(uintptr_t Start, size_t Size);

/// A hole is an unmapped range among a bag's slots. It guards them at no cost
/// in addresses, but only while nothing is mapped into it. The kernel gives out
/// the free addresses that are nearest to the libraries, so under a limit it
/// never gets to a distant bag. These four need no lock.
bool keepsHolesEmpty(size_t Limit);
bool limitKeepsHolesEmpty();
bool isDistant(uintptr_t Address);

/// Whether holes stay empty, and bags have taken much of the limit.
bool areAddressesShort();

/// Returns addresses that no region gets, and that the kernel does not get to
/// under a limit. An emulator may leave no room for them.
Range remoteZone();

/// Returns zeroed memory that is aligned to a cache line, or null.
void *cutMetadata(size_t Size);

/// Returns how many bytes of metadata lie from \p Address on.
size_t metadataBytesAt(uintptr_t Address);

/// Makes later placement differ from the parent process's.
void reseedArena();

} // namespace backstop::freeguard

#endif // BACKSTOP_MECHANISMS_FREEGUARD_ARENA_H
