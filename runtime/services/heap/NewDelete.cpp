//===- NewDelete.cpp - The C++ allocation functions -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Every operator is weak, since a program may replace any. If it has replaced
// none, each goes straight to the allocator with its family and its size.
// Otherwise the array and sized forms call the basic ones, as the standard
// says that they do. If its own malloc has come before ours, the basic forms
// call that, because a module's private operators do too.
//
// The nothrow forms have to catch, and are left to the C++ library. They call
// the operators here.
//
//===----------------------------------------------------------------------===//

#include "services/heap/NewDelete.h"
#include "services/heap/Entry.h"
#include "services/heap/LibraryOperators.h"
#include "services/heap/Misuse.h"
#include "services/heap/Start.h"

#include <stdlib.h>

using namespace backstop;
using namespace backstop::heap;

// NOLINTBEGIN(bugprone-std-namespace-modification): <new> is not available.
namespace std {
enum class align_val_t : size_t {};
} // namespace std
// NOLINTEND(bugprone-std-namespace-modification)
using Align = std::align_val_t;

/// Lists each operator, with the name of our own definition of it.
#define BACKSTOP_OPERATORS(X)                                                  \
  X(newObject, void *, new, (size_t))                                          \
  X(newArray, void *, new[], (size_t))                                         \
  X(newAligned, void *, new, (size_t, Align))                                  \
  X(newAlignedArray, void *, new[], (size_t, Align))                           \
  X(deleteObject, void, delete, (void *) noexcept)                             \
  X(deleteArray, void, delete[], (void *) noexcept)                            \
  X(deleteSized, void, delete, (void *, size_t) noexcept)                      \
  X(deleteSizedArray, void, delete[], (void *, size_t) noexcept)               \
  X(deleteAligned, void, delete, (void *, Align) noexcept)                     \
  X(deleteAlignedArray, void, delete[], (void *, Align) noexcept)              \
  X(deleteSizedAligned, void, delete, (void *, size_t, Align) noexcept)        \
  X(deleteSizedAlignedArray, void, delete[], (void *, size_t, Align) noexcept)

// NOLINTBEGIN(bugprone-macro-parentheses)
#define BACKSTOP_DECLARE(Own, Result, Operator, Parameters)                    \
  static Result Own Parameters asm("__backstop_" #Own);                        \
  __attribute__((weak, visibility("default"),                                  \
                 alias("__backstop_" #Own))) Result                            \
  operator Operator Parameters;
BACKSTOP_OPERATORS(BACKSTOP_DECLARE)

static bool areAllOurs() {
  bool Result = true;
#define BACKSTOP_COMPARE(Own, Type, Operator, Parameters)                      \
  Result &= Own == static_cast<decltype(&Own)>(operator Operator);
  BACKSTOP_OPERATORS(BACKSTOP_COMPARE)
  return Result;
}
// NOLINTEND(bugprone-macro-parentheses)

namespace {
enum class Operators : uint8_t { Unknown, Ours, Replaced, OverOtherHeap };
} // namespace

BACKSTOP_ALWAYS_WRITTEN static Operators InUse = Operators::Unknown;

static bool areKnownToBe(Operators Wanted) {
  Operators Now;
  __atomic_load(&InUse, &Now, __ATOMIC_RELAXED);
  return Now == Wanted;
}

static Operators classify() {
  if (findRivalMalloc())
    return Operators::OverOtherHeap;
  return areAllOurs() && !hasLibraryOperators() ? Operators::Ours
                                                : Operators::Replaced;
}

void heap::findReplacedOperators() {
  if (!areKnownToBe(Operators::Unknown))
    return;
  sealLibraryOperators();
  Operators Found = classify();
  if (Found != Operators::Ours)
    stopCheckingFamilies("the program replaces new, delete or malloc");
  __atomic_store(&InUse, &Found, __ATOMIC_RELEASE);
}

/// Only code that runs ahead of start-up has to classify the operators here.
/// preserve_most spares the usual path from saving its arguments.
__attribute__((cold, noinline, preserve_most)) static bool
areFoundToBe(Operators Wanted) {
  return areKnownToBe(Operators::Unknown) ? classify() == Wanted
                                          : areKnownToBe(Wanted);
}

static bool mustForward() {
  return !areKnownToBe(Operators::Ours) && !areFoundToBe(Operators::Ours);
}

static bool mustUseOtherHeap() {
  return !areKnownToBe(Operators::Ours) &&
         areFoundToBe(Operators::OverOtherHeap);
}

static void *allocateElsewhere(size_t Size, size_t Alignment) {
  void *Object = nullptr;
  Size = max<size_t>(Size, 1);
  if (Alignment <= MinAlignment)
    return malloc(Size);
  return posix_memalign(&Object, Alignment, Size) ? nullptr : Object;
}

/// Tries until there is an object, or the new-handler gives up.
__attribute__((noinline)) static void *
createSlowly(size_t Size, size_t Alignment, Family From, uintptr_t Caller) {
  for (;; handleNewFailure(Size, Caller))
    if (void *Object = mustUseOtherHeap()
                           ? allocateElsewhere(Size, Alignment)
                           : allocateAligned(Size, Alignment, From, Caller))
      return Object;
}

/// Returns from operator \p Which by way of a library's replacement, if any.
#define BACKSTOP_PREFER_LIBRARY(Which, Own, ...)                               \
  if (const uintptr_t Theirs = libraryOperator(Operator::Which))               \
  return reinterpret_cast<decltype(&(Own))>(Theirs)(__VA_ARGS__)

/// The operators jump to these two, which keeps their return address for free.
__attribute__((cold, noinline)) static void *newObjectSlowly(size_t Size) {
  BACKSTOP_PREFER_LIBRARY(NewObject, newObject, Size);
  return createSlowly(Size, MinAlignment, Family::New, BACKSTOP_CALLER);
}

__attribute__((cold, noinline)) static void *newArraySlowly(size_t Size) {
  BACKSTOP_PREFER_LIBRARY(NewArray, newArray, Size);
  if (mustForward())
    return operator new(Size);
  return createSlowly(Size, MinAlignment, Family::NewArray, BACKSTOP_CALLER);
}

static void *newObject(size_t Size) {
  if (areKnownToBe(Operators::Ours))
    if (void *Object = allocate(Size, Family::New, BACKSTOP_CALLER))
      return Object;
  [[clang::musttail]] return newObjectSlowly(Size);
}

static void *newArray(size_t Size) {
  if (areKnownToBe(Operators::Ours))
    if (void *Object = allocate(Size, Family::NewArray, BACKSTOP_CALLER))
      return Object;
  [[clang::musttail]] return newArraySlowly(Size);
}

static void *newAligned(size_t Size, Align To) {
  if (mustForward())
    BACKSTOP_PREFER_LIBRARY(NewAligned, newAligned, Size, To);
  return createSlowly(Size, size_t(To), Family::New, BACKSTOP_CALLER);
}

static void *newAlignedArray(size_t Size, Align To) {
  if (!mustForward())
    return createSlowly(Size, size_t(To), Family::NewArray, BACKSTOP_CALLER);
  BACKSTOP_PREFER_LIBRARY(NewAlignedArray, newAlignedArray, Size, To);
  return operator new(Size, To);
}

static void destroy(void *Object, uintptr_t Caller) {
  if (mustUseOtherHeap())
    return free(Object);
  deallocate(Object, Family::New, UnknownSize, Caller);
}

__attribute__((cold, noinline)) static void
deleteObjectSlowly(void *Object, uintptr_t Caller) {
  BACKSTOP_PREFER_LIBRARY(DeleteObject, deleteObject, Object);
  destroy(Object, Caller);
}

static void deleteObject(void *Object) noexcept {
  if (!areKnownToBe(Operators::Ours))
    return deleteObjectSlowly(Object, BACKSTOP_CALLER);
  deallocate(Object, Family::New, UnknownSize, BACKSTOP_CALLER);
}

static void deleteAligned(void *Object, Align To) noexcept {
  if (mustForward())
    BACKSTOP_PREFER_LIBRARY(DeleteAligned, deleteAligned, Object, To);
  destroy(Object, BACKSTOP_CALLER);
}

static void deleteArray(void *Object) noexcept {
  if (!mustForward())
    return deallocate(Object, Family::NewArray, UnknownSize, BACKSTOP_CALLER);
  BACKSTOP_PREFER_LIBRARY(DeleteArray, deleteArray, Object);
  operator delete(Object);
}

static void deleteSized(void *Object, size_t Size) noexcept {
  if (!mustForward())
    return deallocate(Object, Family::New, Size, BACKSTOP_CALLER);
  BACKSTOP_PREFER_LIBRARY(DeleteSized, deleteSized, Object, Size);
  operator delete(Object);
}

static void deleteSizedArray(void *Object, size_t Size) noexcept {
  if (!mustForward())
    return deallocate(Object, Family::NewArray, Size, BACKSTOP_CALLER);
  BACKSTOP_PREFER_LIBRARY(DeleteSizedArray, deleteSizedArray, Object, Size);
  operator delete[](Object);
}

static void deleteAlignedArray(void *Object, Align To) noexcept {
  if (!mustForward())
    return deallocate(Object, Family::NewArray, UnknownSize, BACKSTOP_CALLER);
  BACKSTOP_PREFER_LIBRARY(DeleteAlignedArray, deleteAlignedArray, Object, To);
  operator delete(Object, To);
}

static void deleteSizedAligned(void *Object, size_t Size, Align To) noexcept {
  if (!mustForward())
    return deallocate(Object, Family::New, Size, BACKSTOP_CALLER);
  BACKSTOP_PREFER_LIBRARY(DeleteSizedAligned, deleteSizedAligned, Object, Size,
                          To);
  operator delete(Object, To);
}

static void deleteSizedAlignedArray(void *Object, size_t Size,
                                    Align To) noexcept {
  if (!mustForward())
    return deallocate(Object, Family::NewArray, Size, BACKSTOP_CALLER);
  BACKSTOP_PREFER_LIBRARY(DeleteSizedAlignedArray, deleteSizedAlignedArray,
                          Object, Size, To);
  operator delete[](Object, To);
}
