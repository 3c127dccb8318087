// A page that lies within an object takes advice as it does under glibc, even if
// realloc has made the object that large.
//
// RUN: %compile
// RUN: %every %t
// RUN: %t

#include "Inputs/probe.h"

static void tryAdvice(Object Own) {
  unsigned char *Page = (void *)pageOf((uintptr_t)Own.Start + PAGE - 1);
  if (Page + PAGE > Own.Start + Own.Size)
    return;
  REQUIRE(madvise(Page, PAGE, MADV_DONTNEED) == 0 && isFilled(Page, PAGE, 0));
  REQUIRE(madvise(Page, PAGE, MADV_FREE) == 0);
  memset(Page, Own.Byte, PAGE);
  REQUIRE(madvise(Page, PAGE, MADV_WIPEONFORK) == 0);
  pid_t Child = fork();
  if (Child == 0)
    _exit(!isFilled(Page, PAGE, 0));
  awaitSuccess(Child);
  REQUIRE(madvise(Page, PAGE, MADV_KEEPONFORK) == 0);
  destroy(Own);
}

int main(void) {
  for (size_t Size = PAGE; Size < 6 * PAGE; Size += PAGE / 2) {
    tryAdvice(create(Size, 1));
    Object Grown = {realloc(malloc(PAGE - 1), Size), Size, 2};
    memset(Grown.Start, Grown.Byte, Size);
    tryAdvice(Grown);
  }
}
