//===- Rendezvous.cpp - Finding another copy's mirror ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The origin is the file offset of an inaccessible mapping of an empty, named
// memfd. It shows in /proc/self/maps, as the mirror itself does, survives fork,
// and holds no descriptor open.
//
//===----------------------------------------------------------------------===//

#include "services/mirror/slots/Rendezvous.h"
#include "os/Files.h"
#include "os/Maps.h"
#include "os/Memory.h"

using namespace backstop;

#define MARKER_NAME "backstop-mirror-v2"

/// Turns an origin, which is a multiple of 4, into a multiple of a page.
static constexpr unsigned OffsetShift = 10;

void backstop::publishOrigin(uintptr_t Origin) {
  if (long Fd = os::createMemoryFile(MARKER_NAME); !failed(Fd)) {
    os::mapFile(Fd, Origin << OffsetShift, PageSize, PROT_NONE);
    os::close(Fd);
  }
}

uintptr_t backstop::findPublishedOrigin() {
  MapsReader Reader;
  char Name[64];
  for (Mapping Entry; Reader.next(Entry, Name, sizeof(Name));)
    if (stringsEqual(Name, "/memfd:" MARKER_NAME " (deleted)"))
      return Entry.Offset >> OffsetShift;
  return 0;
}
