// glibc's whole interface. In a static link, a function that was missing would
// bring in glibc's allocator and clash with ours.
//
// RUN: %clang_heap -fno-builtin -w -c %s -o %t.o
// RUN: %clang_heap %t.o -o %t && %heap %t 2>&1 | FileCheck %s
// RUN: %if linked %{ %clang_heap -static %t.o -o %t && %t 2>&1 | FileCheck %s %}

#include "Inputs/expect.h"

#include <errno.h>
#include <malloc.h>
#include <string.h>

// NOLINTBEGIN(readability-identifier-naming)
__attribute__((weak)) void cfree(void *);
__attribute__((weak)) void free_sized(void *, size_t);
__attribute__((weak)) void free_aligned_sized(void *, size_t, size_t);
// NOLINTEND(readability-identifier-naming)
void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t);
void *__libc_realloc(void *, size_t), *__libc_memalign(size_t, size_t);
void *__libc_valloc(size_t), *__libc_pvalloc(size_t);
void __libc_free(void *);
int __libc_mallopt(int, int);
struct mallinfo __libc_mallinfo(void);

#define EXPECT_FAILURE(Call, Error)                                            \
  (errno = 0, EXPECT(!(Call) && errno == (Error)))

static const size_t Sizes[] = {1, 15, 16, 17, 100, 4095, 4096, 70001, 3000001};
enum { SizeCount = sizeof(Sizes) / sizeof(*Sizes) };

static int holds(const char *Object, char Value, size_t Size) {
  return Object[0] == Value && !memcmp(Object, Object + 1, Size - 1);
}

/// Checks \p Object, fills every usable byte and frees it.
static void use(void *Object, size_t Size, size_t Alignment) {
  EXPECT(isAligned(Object, Alignment));
  EXPECT(malloc_usable_size(Object) == Size);
  memset(Object, 0x5a, malloc_usable_size(Object));
  free(Object);
}

static void testSizes(void) {
  for (int I = 0; I < SizeCount; ++I) {
    errno = EDOM;
    use(malloc(Sizes[I]), Sizes[I], 16);
    char *Zeroed = calloc(1, Sizes[I]);
    EXPECT(holds(Zeroed, 0, Sizes[I]));
    use(Zeroed, Sizes[I], 16);
    free(NULL);
    EXPECT(errno == EDOM);
  }
  void *First = malloc(0), *Second = calloc(0, 0), *Third = realloc(NULL, 0);
  EXPECT(First != Second && Second != Third && First != Third);
  use(First, 0, 16);
  use(Second, 0, 16);
  use(Third, 0, 16);
  EXPECT(malloc_usable_size(NULL) == 0);
  use(strdup("from libc"), 10, 16);
}

static void testAlignment(void) {
  for (size_t Alignment = 1; Alignment <= 1 << 22; Alignment *= 2) {
    use(aligned_alloc(Alignment, 0), 0, Alignment);
    use(aligned_alloc(Alignment, 37), 37, Alignment);
    use(memalign(Alignment, Alignment + 1), Alignment + 1, Alignment);
    void *Object = NULL;
    int Error = posix_memalign(&Object, Alignment, 100);
    if (Alignment < sizeof(void *))
      EXPECT(Error == EINVAL && !Object);
    else
      use(Object, 100, Alignment);
  }
  use(memalign(0, 5), 5, 16);
  use(memalign(100, 5), 5, 128);
  use(valloc(5), 5, 4096);
  use(pvalloc(4097), 8192, 4096);

  EXPECT_FAILURE(aligned_alloc(0, 8), EINVAL);
  EXPECT_FAILURE(aligned_alloc(24, 48), EINVAL);
  EXPECT_FAILURE(memalign(SIZE_MAX, 8), EINVAL);
  void *Object;
  EXPECT(posix_memalign(&Object, 24, 8) == EINVAL);
}

// NOLINTBEGIN(bugprone-suspicious-realloc-usage)
static void testResizing(void) {
  for (int From = 0; From < SizeCount; ++From) {
    for (int To = 0; To < SizeCount; ++To) {
      char *Object = memalign(From % 2 ? 16 : 8192, Sizes[From]);
      memset(Object, 7, Sizes[From]);
      Object = realloc(Object, Sizes[To]);
      EXPECT(holds(Object, 7, Sizes[From < To ? From : To]));
      use(Object, Sizes[To], 16);
    }
  }
  use(reallocarray(reallocarray(NULL, 3, 5), 7, 9), 63, 16);
  errno = EDOM;
  EXPECT(!realloc(malloc(8), 0) && errno == EDOM);
}
// NOLINTEND(bugprone-suspicious-realloc-usage)

static void testExhaustion(void) {
  char *Kept = strdup("kept");
  const size_t Huge[] = {TOO_MUCH, PTRDIFF_MAX, SIZE_MAX - 4096, SIZE_MAX};
  for (int I = 0; I < 4; ++I) {
    EXPECT_FAILURE(malloc(Huge[I]), ENOMEM);
    EXPECT_FAILURE(calloc(1, Huge[I]), ENOMEM);
    EXPECT_FAILURE(realloc(Kept, Huge[I]), ENOMEM);
    EXPECT_FAILURE(aligned_alloc(1 << 20, Huge[I]), ENOMEM);
    EXPECT_FAILURE(valloc(Huge[I]), ENOMEM);
    EXPECT_FAILURE(pvalloc(Huge[I]), ENOMEM);
    void *Result = Kept;
    errno = EDOM;
    EXPECT(posix_memalign(&Result, 64, Huge[I]) == ENOMEM);
    EXPECT(Result == Kept && errno == EDOM);
  }
  EXPECT_FAILURE(aligned_alloc((size_t)1 << 63, 1), ENOMEM);
  // The products wrap round to 16.
  EXPECT_FAILURE(calloc(TOO_MUCH + 1, 16), ENOMEM);
  EXPECT_FAILURE(reallocarray(Kept, TOO_MUCH + 1, 16), ENOMEM);
  EXPECT(!strcmp(Kept, "kept"));
  free(Kept);
}

static void testOtherNames(void) {
  use(__libc_realloc(__libc_malloc(3), 9), 9, 16);
  use(__libc_calloc(3, 3), 9, 16);
  use(__libc_memalign(64, 9), 9, 64);
  use(__libc_valloc(9), 9, 4096);
  use(__libc_pvalloc(9), 4096, 4096);

  enum { Large = 8 << 20 };
  size_t Before = mallinfo2().hblks;
  __libc_free(malloc(Large));
  cfree(malloc(Large));
  free_sized(malloc(Large), Large);
  free_aligned_sized(aligned_alloc(64, Large), 64, Large);
  free_sized(NULL, 1);
  EXPECT(mallinfo2().hblks == Before);
}

static void testStatistics(void) {
  EXPECT(mallopt(M_ARENA_MAX, 1) == 1 && __libc_mallopt(M_TOP_PAD, 0) == 1);
  struct mallinfo2 Before = mallinfo2();
  void *Small[1000], *Large = malloc(8 << 20);
  for (int I = 0; I < 1000; ++I)
    Small[I] = malloc(1000);
  struct mallinfo2 After = mallinfo2();
  EXPECT(After.uordblks >= Before.uordblks + 900 * 1000);
  EXPECT(After.arena == After.uordblks + After.fordblks);
  EXPECT(After.hblks == Before.hblks + 1);
  EXPECT(After.hblkhd >= Before.hblkhd + (8 << 20));
  EXPECT((size_t)__libc_mallinfo().hblkhd == After.hblkhd);

  // CHECK: in use bytes = {{[1-9][0-9]+}}
  malloc_stats();
  // CHECK: <malloc version="1">
  // CHECK: <total type="mmap" count="1" size="{{[1-9][0-9]+}}"/>
  // CHECK: </malloc>
  EXPECT(malloc_info(0, stderr) == 0);
  EXPECT(malloc_info(1, stderr) == -1 && errno == EINVAL);

  for (int I = 1; I < 1000; ++I)
    free(Small[I]);
  free(Large);
  memset(Small[0], 3, 1000);
  malloc_trim(0);
  EXPECT(holds(Small[0], 3, 1000));
}

int main(void) {
  testSizes();
  testAlignment();
  testResizing();
  testExhaustion();
  testOtherNames();
  testStatistics();
}
