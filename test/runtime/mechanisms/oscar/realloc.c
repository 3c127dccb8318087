// From every size to every other, realloc keeps the contents and harms no
// neighbour. If it moves the object, all of the old one faults.
//
// RUN: %compile
// RUN: %strict %t faults
// RUN: %every %t
// RUN: %run %t faults | FileCheck %s --check-prefix=CONTROL
// CONTROL: failed: faults(

#include "Inputs/probe.h"

// On both sides of each boundary between ways of storing an object.
static const size_t Steps[] = {1,     16,     17,     256,    257,    1024,
                               1025,  4096,   4097,   16383,  16384,  20000,
                               65536, 131072, 131073, 262144, 262145, 1500000};

static int MustFault;

static Object resize(Object Old, size_t Size) {
  Object New = {realloc(Old.Start, Size), Size, Old.Byte + 1};
  REQUIRE(New.Start && malloc_usable_size(New.Start) >= Size);
  REQUIRE(isFilled(New.Start, Size < Old.Size ? Size : Old.Size, Old.Byte));
  if (MustFault && New.Start != Old.Start)
    REQUIRE(faults(Old.Start) && faults(Old.Start + Old.Size - 1));
  memset(New.Start, New.Byte, Size);
  return New;
}

int main(int Argc, char **Argv) {
  MustFault = Argc == 2 && is(Argv[1], "faults");
  for (size_t From = 0; From < LENGTH(Steps); ++From)
    for (size_t To = 0; To < LENGTH(Steps); ++To) {
      Object Before = create(Steps[From], 100), Own = create(Steps[From], 1),
             After = create(Steps[From], 200);
      Own = resize(Own, Steps[To]);
      Object Later = create(Steps[To], 150);
      destroy(resize(Own, Steps[From]));
      destroy(Before);
      destroy(After);
      destroy(Later);
    }

  Object Own = create(1, 1);
  while (Own.Size < MIB)
    Own = resize(Own, Own.Size + 1 + Own.Size / 16);
  REQUIRE(!realloc(Own.Start, SIZE_MAX / 2) && errno == ENOMEM);
  while (Own.Size > 1)
    Own = resize(Own, Own.Size - 1 - Own.Size / 16);
  REQUIRE(!realloc(Own.Start, 0));
  REQUIRE(!MustFault || faults(Own.Start));
}
