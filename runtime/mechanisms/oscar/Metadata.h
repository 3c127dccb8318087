//===- Metadata.h - Memory for metadata -------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_OSCAR_METADATA_H
#define BACKSTOP_MECHANISMS_OSCAR_METADATA_H

#include "mechanisms/oscar/Limits.h"
#include "services/heap/Pages.h"

#include <errno.h>

namespace backstop::oscar {

/// Allocates pieces that are never unmapped, so that a reader without a lock
/// cannot fault. Callers recycle the pieces themselves.
class MetadataSource {
public:
  /// Returns zeroed memory, or null. \p Size is a multiple of 8 and at most 64
  /// KiB.
  void *cut(size_t Size) {
    if (End - Next < Size) {
      const size_t Step = alignUp((64 << 10) + Total / 4, PageSize);
      const uintptr_t Start = heap::mapPages(Step);
      if (!Start) {
        noteMappingError(-ENOMEM);
        return nullptr;
      }
      Next = Start;
      End = Start + Step;
      Total += Step;
    }
    Next += Size;
    return reinterpret_cast<void *>(Next - Size);
  }

private:
  uintptr_t Next, End;
  size_t Total;
};

} // namespace backstop::oscar

#endif // BACKSTOP_MECHANISMS_OSCAR_METADATA_H
