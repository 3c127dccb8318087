//===- Base.h - Types and helpers for the whole runtime ---------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// These stand in for the C and C++ libraries throughout the runtime. A
// program may replace any libc function with protected code of its own, so the
// runtime calls none that it can do without.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_BASE_BASE_H
#define BACKSTOP_BASE_BASE_H

#include <stddef.h>
#include <stdint.h>

/// Marks an entry point that other modules call. It stays interposable, so an
/// executable's copy of the runtime wins over libbackstop-rt.so.
#define BACKSTOP_EXPORT extern "C" __attribute__((visibility("default")))

/// Marks a function that is always inlined, so that its callers depend on no
/// other object file and on no relocation.
#define BACKSTOP_INLINE __attribute__((always_inline)) inline

/// Marks a small variable that every process writes, to keep it with others of
/// its kind. In .bss it would lie between page-aligned objects, and so would
/// take a page of memory for itself.
#define BACKSTOP_ALWAYS_WRITTEN __attribute__((section(".data.backstop")))

/// Marks a large table of which a process touches little. It lies apart from
/// the other variables, so that those share a few pages.
#define BACKSTOP_SPARSE_TABLE __attribute__((section(".sbss.on_demand")))

#define BACKSTOP_PRINTF(Format, First)                                         \
  __attribute__((format(printf, Format, First)))

// Compilers call memcpy and memset for large copies and initialisers, even
// under -fno-builtin. This sends those calls to the runtime's own definitions.
// Those are hidden in libbackstop-rt, so only its sources define the macro.
#ifdef BACKSTOP_REDIRECT_BUILTINS
asm(".set memcpy, __backstop_internal_memcpy\n"
    ".set memset, __backstop_internal_memset");
#endif

namespace backstop {

constexpr uintptr_t PageSize = 4096;

// In both functions, Alignment must be a power of two.
constexpr uintptr_t alignDown(uintptr_t Value, uintptr_t Alignment) {
  return Value & ~(Alignment - 1);
}
constexpr uintptr_t alignUp(uintptr_t Value, uintptr_t Alignment) {
  return alignDown(Value + Alignment - 1, Alignment);
}

template <typename T> constexpr T min(T A, T B) { return B < A ? B : A; }
template <typename T> constexpr T max(T A, T B) { return A < B ? B : A; }

/// Returns \p Imported, which is null while the loader has yet to bind it.
template <typename T> BACKSTOP_INLINE T *ifRelocated(T *Imported) {
  asm("" : "+r"(Imported));
  return Imported;
}

/// Returns what \p Probe has answered before, if it has been asked.
template <bool (*Probe)()> bool askOnce() {
  enum Answer { Unknown, Yes, No };
  // NOLINTNEXTLINE(bugprone-dynamic-static-initializers): it has none.
  static int Known;
  if (__builtin_expect(__atomic_load_n(&Known, __ATOMIC_RELAXED) == Unknown, 0))
    __atomic_store_n(&Known, Probe() ? Yes : No, __ATOMIC_RELAXED);
  return __atomic_load_n(&Known, __ATOMIC_RELAXED) == Yes;
}

void copyBytes(void *To, const void *From, size_t Size);
size_t stringLength(const char *String);
bool stringsEqual(const char *A, const char *B);

/// Returns what follows \p Prefix in \p String, or null if it does not start
/// so.
const char *skipPrefix(const char *String, const char *Prefix);

/// Returns the first \p Wanted in \p String, or else its terminator.
const char *findOrEnd(const char *String, char Wanted);

/// The part of \p Path after its last slash.
inline const char *baseName(const char *Path) {
  for (const char *Slash; *(Slash = findOrEnd(Path, '/'));)
    Path = Slash + 1;
  return Path;
}

/// Reads lower-case digits in \p Radix and moves \p Cursor past them.
uint64_t consumeNumber(const char *&Cursor, unsigned Radix);

} // namespace backstop

#endif // BACKSTOP_BASE_BASE_H
