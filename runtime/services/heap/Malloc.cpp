//===- Malloc.cpp - The C allocation functions ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Implements glibc's interface over Allocator.h. A program that brings an
// allocator of its own fails to link, and so is not left unprotected in
// silence. Only the functions that programs supply for older C libraries are
// weak.
//
//===----------------------------------------------------------------------===//

#include "os/glibc/Malloc.h"
#include "services/heap/Allocator.h"
#include "services/heap/Entry.h"

#include <errno.h>

using namespace backstop;
using namespace backstop::heap;

static void *fail(int Error) {
  errno = Error;
  return nullptr;
}

static bool isPowerOfTwo(size_t Value) {
  return Value && !(Value & (Value - 1));
}

static void *resize(void *Object, size_t Size, uintptr_t Caller) {
  if (!Object)
    return allocate(Size, Family::Malloc, Caller);
  if (Size)
    return reallocate(Object, Size, Caller);
  deallocate(Object, Family::Malloc, UnknownSize, Caller);
  return nullptr;
}

// NOLINTBEGIN(readability-identifier-naming)
BACKSTOP_EXPORT void *malloc(size_t Size) noexcept {
  return allocate(Size, Family::Malloc, BACKSTOP_CALLER);
}

BACKSTOP_EXPORT void free(void *Object) noexcept {
  deallocate(Object, Family::Malloc, UnknownSize, BACKSTOP_CALLER);
}

BACKSTOP_EXPORT void *calloc(size_t Count, size_t Size) noexcept {
  if (__builtin_mul_overflow(Count, Size, &Size))
    return fail(ENOMEM);
  return allocateZeroed(Size, BACKSTOP_CALLER);
}

BACKSTOP_EXPORT void *realloc(void *Object, size_t Size) noexcept {
  return resize(Object, Size, BACKSTOP_CALLER);
}

BACKSTOP_EXPORT_WEAK void *reallocarray(void *Object, size_t Count,
                                        size_t Size) noexcept {
  if (__builtin_mul_overflow(Count, Size, &Size))
    return fail(ENOMEM);
  return resize(Object, Size, BACKSTOP_CALLER);
}

/// Like glibc's, this rounds the alignment up to a power of two.
BACKSTOP_EXPORT void *memalign(size_t Alignment, size_t Size) noexcept {
  if (Alignment > SIZE_MAX / 2 + 1)
    return fail(EINVAL);
  size_t Rounded = MinAlignment;
  while (Rounded < Alignment)
    Rounded *= 2;
  return allocateAligned(Size, Rounded, Family::Malloc, BACKSTOP_CALLER);
}

BACKSTOP_EXPORT void *aligned_alloc(size_t Alignment, size_t Size) noexcept {
  if (!isPowerOfTwo(Alignment))
    return fail(EINVAL);
  return allocateAligned(Size, Alignment, Family::Malloc, BACKSTOP_CALLER);
}

BACKSTOP_EXPORT int posix_memalign(void **Result, size_t Alignment,
                                   size_t Size) noexcept {
  if (!isPowerOfTwo(Alignment) || Alignment < sizeof(void *))
    return EINVAL;
  int Saved = errno;
  void *Object =
      allocateAligned(Size, Alignment, Family::Malloc, BACKSTOP_CALLER);
  errno = Saved;
  if (!Object)
    return ENOMEM;
  *Result = Object;
  return 0;
}

BACKSTOP_EXPORT void *valloc(size_t Size) noexcept {
  return allocateAligned(Size, PageSize, Family::Malloc, BACKSTOP_CALLER);
}

BACKSTOP_EXPORT void *pvalloc(size_t Size) noexcept {
  size_t Rounded = alignUp(Size, PageSize);
  if (Rounded < Size)
    return fail(ENOMEM);
  return allocateAligned(Rounded, PageSize, Family::Malloc, BACKSTOP_CALLER);
}

BACKSTOP_EXPORT size_t malloc_usable_size(void *Object) noexcept {
  return Object ? sizeOf(Object, BACKSTOP_CALLER) : 0;
}

BACKSTOP_EXPORT_WEAK void free_sized(void *Object, size_t Size) noexcept {
  deallocate(Object, Family::Malloc, Size, BACKSTOP_CALLER);
}

BACKSTOP_EXPORT_WEAK void free_aligned_sized(void *Object, size_t,
                                             size_t Size) noexcept {
  deallocate(Object, Family::Malloc, Size, BACKSTOP_CALLER);
}

BACKSTOP_EXPORT_WEAK __attribute__((alias("free"))) decltype(free) cfree;
// NOLINTEND(readability-identifier-naming)

BACKSTOP_LIBC_ALIAS(malloc);
BACKSTOP_LIBC_ALIAS(free);
BACKSTOP_LIBC_ALIAS(calloc);
BACKSTOP_LIBC_ALIAS(realloc);
BACKSTOP_LIBC_ALIAS(memalign);
BACKSTOP_LIBC_ALIAS(valloc);
BACKSTOP_LIBC_ALIAS(pvalloc);
