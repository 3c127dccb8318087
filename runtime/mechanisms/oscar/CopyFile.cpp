//===- CopyFile.cpp - Copies that take no addresses -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mechanisms/oscar/CopyFile.h"
#include "mechanisms/oscar/ForkState.h"
#include "os/Files.h"
#include "os/Memory.h"
#include "os/Process.h"
#include "os/Threads.h"

namespace backstop::oscar {

/// Only the forking thread uses these. The file is open if it has a size.
static int File;
static size_t FileSize;

long growCopyFile(size_t Size) {
  // The gap keeps the kernel from merging the mappings of two slabs.
  const size_t Offset = FileSize, NewSize = Offset + Size + PageSize;
  // To pass this limit would raise SIGXFSZ.
  if (NewSize > os::getLimit(RLIMIT_FSIZE).rlim_cur)
    return -ENOMEM;
  const long Fd = FileSize ? File : os::createMemoryFile("backstop-heap");
  if (failed(Fd))
    return Fd;
  if (const long Error = os::resizeFile(Fd, NewSize)) {
    if (!FileSize)
      os::close(Fd);
    return Error;
  }
  File = Fd;
  FileSize = NewSize;
  return Offset;
}

long writeCopyFile(size_t Offset, uintptr_t From, size_t Size) {
  for (size_t Done = 0; Done < Size;) {
    const long Count = os::writeAt(File, reinterpret_cast<void *>(From + Done),
                                   Size - Done, Offset + Done);
    if (Count <= 0)
      return Count ? Count : -ENOMEM;
    Done += Count;
  }
  return 0;
}

long mapCopyFile(size_t Offset, size_t Size, uintptr_t To) {
  return os::mapAsAsked(To, Size, PROT_READ | PROT_WRITE,
                        MAP_SHARED | MAP_FIXED, File, Offset);
}

// A child that shares the descriptor says in the file's last byte, which lies
// in a gap, that the parent can close it.

void leaveCopyFile() {
  if (!FileSize || !childSharesDescriptors())
    return closeCopyFile();
  const char IsDone = 1;
  os::writeAt(File, &IsDone, 1, FileSize - 1);
  FileSize = 0;
}

void awaitChildOnCopyFile() {
  // A child that is killed says nothing.
  const uint64_t Start = os::readClock();
  for (char IsDone = 0; FileSize &&
                        os::readAt(File, &IsDone, 1, FileSize - 1) == 1 &&
                        !IsDone && os::readClock() - Start < 30 * Second;)
    os::sleepFor(100 * Microsecond);
}

void closeCopyFile() {
  if (FileSize)
    os::close(File);
  FileSize = 0;
}

} // namespace backstop::oscar
