//===- ThreadList.h - The kernel's list of threads --------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_OS_THREADLIST_H
#define BACKSTOP_OS_THREADLIST_H

#include "os/Files.h"

#include <dirent.h>

namespace backstop::os {

/// Calls \p Visit with the ID of each thread. A thread that exits meanwhile may
/// hide another. Returns zero, or an error if the kernel will not list them.
template <typename Visitor> long forEachThread(Visitor Visit) {
  const long Folder = open("/proc/self/task", O_RDONLY | O_DIRECTORY);
  if (failed(Folder))
    return Folder;
  alignas(dirent64) char Buffer[512];
  long Size;
  while ((Size = readDirectory(Folder, Buffer, sizeof(Buffer))) > 0)
    for (long At = 0; At < Size;) {
      const auto &Entry = *reinterpret_cast<dirent64 *>(Buffer + At);
      At += Entry.d_reclen;
      const char *Name = Entry.d_name;
      if (const uint32_t Id = consumeNumber(Name, 10))
        Visit(Id);
    }
  close(Folder);
  return Size;
}

/// Returns the field \p Number of a thread's stat file, or the end of \p Text.
/// The fields count from 1, and this finds only those after the second. That is
/// the thread's name, which may hold any character.
inline const char *findStatField(const char *Text, unsigned Number) {
  const char *Cursor = Text + stringLength(Text);
  while (Cursor != Text && Cursor[-1] != ')')
    --Cursor;
  for (unsigned Field = 2; Field < Number && *Cursor; ++Field) {
    Cursor = findOrEnd(Cursor, ' ');
    Cursor += *Cursor == ' ';
  }
  return Cursor;
}

} // namespace backstop::os

#endif // BACKSTOP_OS_THREADLIST_H
