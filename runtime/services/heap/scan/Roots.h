//===- Roots.h - Scanning the memory outside the allocator ------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The roots are every thread's registers, and all memory that the process may
// have written. That takes in stacks, fibres, thread-local data, variables and
// the program's own mappings, without knowing which is which.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SERVICES_HEAP_SCAN_ROOTS_H
#define BACKSTOP_SERVICES_HEAP_SCAN_ROOTS_H

#include "os/Maps.h"
#include "services/heap/scan/PointerScan.h"
#include "services/heap/scan/StoppedWorld.h"

namespace backstop::heap {

/// Returns how many bytes from \p Address on the allocator reads itself, or
/// knows to hold no pointer of the program's. It is asked at the start of each
/// mapping, and then at least at every multiple of 64 KiB.
using OwnBytesFunction = size_t(uintptr_t Address, const Mapping &In);

/// Reads the roots, and has \p ScanObjects read what the allocator owns.
/// Returns null, or the reason why some pointers may have been missed.
const char *scanProcess(PointerScan &Scan, const StoppedWorld &World,
                        OwnBytesFunction *OwnBytesAt,
                        void (*ScanObjects)(PointerScan &Scan));

} // namespace backstop::heap

#endif // BACKSTOP_SERVICES_HEAP_SCAN_ROOTS_H
