//===- ThreadList.h - The process's threads ---------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Reads what /proc says about them. It is no snapshot, since threads may start
// and end meanwhile.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SERVICES_MIRROR_THREADS_THREADLIST_H
#define BACKSTOP_SERVICES_MIRROR_THREADS_THREADLIST_H

#include "os/Files.h"
#include "os/Signals.h"

#include <dirent.h>

namespace backstop {

/// Calls \p Visit with the ID of each thread. Returns false if the kernel will
/// not list them.
template <typename Visitor> bool forEachThread(Visitor Visit) {
  const long Folder = os::open("/proc/self/task", O_RDONLY | O_DIRECTORY);
  if (failed(Folder))
    return false;
  alignas(dirent64) char Buffer[512];
  for (long Size;
       (Size = os::readDirectory(Folder, Buffer, sizeof(Buffer))) > 0;)
    for (long At = 0; At < Size;) {
      const auto &Entry = *reinterpret_cast<dirent64 *>(Buffer + At);
      At += Entry.d_reclen;
      const char *Name = Entry.d_name;
      if (const uint32_t Id = consumeNumber(Name, 10))
        Visit(Id);
    }
  os::close(Folder);
  return true;
}

/// The signals that \p Thread has blocked, or none if the kernel will not tell.
SignalSet signalMaskOfThread(uint32_t Thread);

} // namespace backstop

#endif // BACKSTOP_SERVICES_MIRROR_THREADS_THREADLIST_H
