// A program may replace some operators, and the others then lead to those.
//
// RUN: %clangxx_heap -w -DNEW -DDELETE %s -o %t && %heap %t
// RUN: %if linked %{ %clangxx_heap -w -DNEW -static %s -o %t && %t %}
// RUN: %if preloaded %{ %clangxx_heap -w -DDELETE %s -o %t && %heap %t %}

#include "Inputs/expect.h"

#include <new>

static int News, Deletes;

#ifdef NEW
static constexpr int PerNew = 1;
void *operator new(size_t Size) {
  ++News;
  return malloc(Size + 8);
}
void *operator new(size_t Size, std::align_val_t To) {
  ++News;
  return aligned_alloc(size_t(To), Size + 8);
}
#else
static constexpr int PerNew = 0;
#endif

#ifdef DELETE
static constexpr int PerDelete = 1;
void operator delete(void *Object) noexcept {
  ++Deletes;
  free(Object);
}
void operator delete(void *Object, std::align_val_t) noexcept {
  ++Deletes;
  free(Object);
}
#else
static constexpr int PerDelete = 0;
#endif

int main() {
  constexpr std::align_val_t Wide{64};
  News = Deletes = 0;
  operator delete(operator new(9));
  operator delete(operator new(9, std::nothrow), 9);
  operator delete[](operator new[](9));
  operator delete[](operator new[](9, std::nothrow), 9);
  operator delete(operator new(9, Wide), Wide);
  operator delete(operator new(9, Wide), 9, Wide);
  operator delete[](operator new[](9, Wide), Wide);
  operator delete[](operator new[](9, Wide), 9, Wide);
  EXPECT(News == 8 * PerNew && Deletes == 8 * PerDelete);
}
