//===- PrivateOperators.cpp - Operators that bypass ours ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "services/heap/PrivateOperators.h"
#include "core/Exports.h"
#include "core/Print.h"

namespace backstop::heap {

namespace {
/// Says which allocation functions a module has the loader bind.
struct References {
  explicit References(const Exports &Module);

  bool Malloc = false, AlignedMalloc = false, Free = false;
  bool New = false, AlignedNew = false, NewArray = false;
  bool Delete = false, UnsizedDelete = false, DeleteArray = false;
};

/// Names the operators that a private copy would have to stand in for.
enum class Bypassed : uint8_t { Basic, NewArray, DeleteArray, Count };
} // namespace

References::References(const Exports &Module) {
  Module.forEachReference([&](const char *Name, uintptr_t) {
    auto Is = [&](auto... Wanted) {
      return (stringsEqual(Name, Wanted) || ...);
    };
    Malloc |= Is("malloc", "calloc");
    AlignedMalloc |= Is("aligned_alloc", "posix_memalign", "memalign");
    Free |= Is("free");
    New |= Is("_Znwm");
    AlignedNew |= Is("_ZnwmSt11align_val_t");
    NewArray |= skipPrefix(Name, "_Znam") != nullptr;
    Delete |= Is("_ZdlPv", "_ZdlPvm");
    UnsizedDelete |= Is("_ZdlPv", "_ZdlPvSt11align_val_t");
    DeleteArray |= skipPrefix(Name, "_ZdaPv") != nullptr;
  });
}

static bool isOurs(const Exports &Module) {
  return Module.segmentOf(reinterpret_cast<void *>(mayBeCorrectMismatch));
}

/// These libraries are in every C++ process, and call malloc for themselves
/// alone.
static bool isSystemCLibrary(const Exports &Module) {
  return Module.lists(DT_SONAME, "libc.so.6") ||
         Module.lists(DT_SONAME, "libgcc_s.so.1") ||
         Module.lists(DT_SONAME, "libunwind.so.1");
}

/// Before GCC 9, the nothrow forms of new call malloc.
static bool isOldLibstdcxx(const Exports &Module) {
  return Module.find("GLIBCXX_3.4") && !Module.find("GLIBCXX_3.4.26");
}

static bool mayBypass(const Exports &Module, Bypassed Operators) {
  if (isOurs(Module) || isSystemCLibrary(Module))
    return false;
  const References Uses(Module);
  if (Operators == Bypassed::NewArray)
    return (Uses.New || Uses.AlignedNew) && !Uses.NewArray;
  if (Operators == Bypassed::DeleteArray)
    return Uses.UnsizedDelete && !Uses.DeleteArray;
  return ((Uses.Malloc || Uses.Free) && !(Uses.New && Uses.Delete)) ||
         (Uses.AlignedMalloc && !Uses.AlignedNew) || isOldLibstdcxx(Module);
}

/// An executable's version script can hide ours, and then its libraries call
/// the C++ library's.
static bool areOursHidden() {
  static constexpr const char *Names[] = {"_Znwm", "_Znam", "_ZdlPv", "_ZdaPv"};
  for (const char *Name : Names)
    if (const Exports First = Exports::firstWith(Name); First && !isOurs(First))
      return true;
  return false;
}

/// Returns null if nothing can have bypassed \p Operators.
static const char *findSuspect(Bypassed Operators) {
  if (const Exports Found = Exports::firstWhere(
          [&](const Exports &Each) { return mayBypass(Each, Operators); }))
    return *Found.path() ? Found.path() : "the executable";
  if (areOursHidden())
    return "the executable";
  // A library's objects may have outlived it.
  return Exports::wasAnyUnloaded() ? "an unloaded library" : nullptr;
}

bool mayBeCorrectMismatch(Family Made, Family Released, bool IsSized) {
  Bypassed Operators = Bypassed::Basic;
  if (Made == Family::New && Released == Family::NewArray)
    Operators = Bypassed::NewArray;
  else if (Made == Family::NewArray && Released == Family::New)
    Operators = Bypassed::DeleteArray;
  // No default operator calls a sized one.
  if (Operators == Bypassed::DeleteArray && IsSized)
    return false;

  static bool IsSuspected[size_t(Bypassed::Count)];
  bool &Known = IsSuspected[size_t(Operators)];
  if (__atomic_load_n(&Known, __ATOMIC_RELAXED))
    return true;
  const char *Suspect = findSuspect(Operators);
  if (Suspect && !__atomic_exchange_n(&Known, true, __ATOMIC_RELAXED))
    verbose(1,
            "a mismatch is not reported, because %s may have its own copy of "
            "new or delete",
            Suspect);
  return Suspect;
}

} // namespace backstop::heap
