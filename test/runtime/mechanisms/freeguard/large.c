// A large object lies between guards, and once freed its addresses stay taken
// and inaccessible until enough others have followed it.
//
// RUN: %compile
// RUN: %fg %t 2097152 | FileCheck %s -DHELD=256
// RUN: %fg:heap_guard_markers=0 %t 2097152 | FileCheck %s -DHELD=256
// RUN: %fg:freeguard_quarantine=3 %t 2097152 | FileCheck %s -DHELD=3
// RUN: %fg:freeguard_quarantine=0 %t 2097152 | FileCheck %s -DHELD=0
//
// A short mapping may then wait longer, for a new object to take it.
// RUN: %fg %t 131072 | FileCheck %s --check-prefix=SHORT
// RUN: %fg:freeguard_large_kb=64 %t 65536 | FileCheck %s --check-prefix=SHORT
// SHORT-COUNT-3: guards 1 1
// SHORT-COUNT-2: held for {{25[6-9]|2[6-9][0-9]}} frees
// SHORT-NEXT:    EXITED WITH 0
//
// CHECK:      new: guards 1 1
// CHECK-NEXT: grown: guards 1 1
// CHECK-NEXT: shrunk: guards 1 1
// CHECK-NEXT: moved: held for [[HELD]] frees
// CHECK-NEXT: freed: held for [[HELD]] frees
// CHECK-NEXT: EXITED WITH 0
//
// RUN: %run %t 2097152 | FileCheck %s --check-prefix=CONTROL
// CONTROL: new: guards 0 0
// CONTROL: freed: held for 0 frees

#include "Inputs/probe.h"

static void printGuards(const char *Name, Object Live) {
  uintptr_t Start = (uintptr_t)Live.Start;
  verify(Live);
  printf("%s: guards %d %d\n", Name, !isReadable(Start - 1),
         !isReadable(Start + Live.Size));
}

static Object resize(Object Live, size_t Size) {
  Object New = {realloc(Live.Start, Size), Size, Live.Byte};
  REQUIRE(New.Start);
  if (Size > Live.Size)
    memset(New.Start + Live.Size, Live.Byte, Size - Live.Size);
  return New;
}

static void printHold(const char *Name, uintptr_t Stale, size_t Size) {
  int Frees = 0;
  for (int IsReused = 0;
       Frees < 299 && !IsReused && isMapped(Stale) && !isReadable(Stale);
       ++Frees) {
    void *Next = malloc(Size);
    IsReused = isReadable(Stale);
    free(Next);
  }
  printf("%s: held for %d frees\n", Name, Frees);
}

int main(int Argc, char **Argv) {
  REQUIRE(Argc == 2);
  const size_t Size = strtoul(Argv[1], NULL, 0);
  Object Live = create(Size, 1);
  printGuards("new", Live);
  printGuards("grown", Live = resize(Live, 3 * Size));
  printGuards("shrunk", Live = resize(Live, Size));

  uintptr_t Stale = (uintptr_t)Live.Start;
  while ((uintptr_t)Live.Start == Stale)
    Live = resize(Live, 2 * Live.Size);
  printHold("moved", Stale, Size);

  Stale = (uintptr_t)Live.Start;
  destroy(Live);
  printHold("freed", Stale, Size);
}
