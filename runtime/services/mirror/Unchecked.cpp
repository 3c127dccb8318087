//===- Unchecked.cpp - Slots for code without window checks ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// An executable's shadow-stack code does not test the window, since the mirror
// is normally whole. If it is sparse, threads and noted stacks get their slots
// ahead of time. Any other stack gets them when the code first faults there.
//
//===----------------------------------------------------------------------===//

#include "core/Print.h"
#include "os/Maps.h"
#include "services/mirror/Process.h"
#include "services/mirror/Segment.h"
#include "services/mirror/slots/Header.h"

using namespace backstop;

__attribute__((noinline)) static void noteUnchecked(const void *Code) {
  if (headerOf(processOrigin()).HasOlderThreads) {
    Mapping Entry;
    char Name[256] = "a module";
    findMapping(uintptr_t(Code), Entry, Name, sizeof(Name));
    fatal("unprotected-threads",
          "%s has code without thread checks, and threads that are older than "
          "the shadow mirror could enter it\nHINT: recompile all of it with "
          "-fPIC",
          Name);
  }
  // This is where Valgrind puts the program, and the start of its heap.
  if (arch::runsOnValgrind())
    requireSlots({UserSpace.Start, 256 << 20});
  if (!isWhole(processOrigin()))
    catchFaults();
}

void __backstop_mirror_note_unchecked_v1(const void *Code) {
  noteUnchecked(Code);
  forgetOrigin(MappingDepth);
}
