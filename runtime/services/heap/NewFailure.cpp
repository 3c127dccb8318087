//===- NewFailure.cpp - What new does without memory ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Borrows the new-handler and the exception from the program's C++ library,
// without depending on one. libstdc++ and libc++ have the same names for them.
// Plugins may each bring their own, and then the caller's is the one to use.
//
//===----------------------------------------------------------------------===//

#include "core/Exports.h"
#include "core/Print.h"
#include "services/heap/NewDelete.h"

using namespace backstop;
using namespace backstop::heap;

#define BACKSTOP_GET_HANDLER "_ZSt15get_new_handlerv"

using NewHandler = void (*)();
#pragma GCC visibility push(default)
__attribute__((weak)) NewHandler getNewHandler() asm(BACKSTOP_GET_HANDLER);
__attribute__((weak)) void throwBadAlloc() asm("_ZSt17__throw_bad_allocv");
#pragma GCC visibility pop

static bool isCxxLibrary(const Exports &Module) {
  return Module.find(BACKSTOP_GET_HANDLER);
}

/// Finds the C++ library that \p User can catch exceptions from, which is the
/// one whose personality routine it uses.
static Exports cxxLibraryOf(const Exports &User) {
  uintptr_t Personality = 0;
  User.forEachReference([&](const char *Name, uintptr_t Place) {
    if (stringsEqual(Name, "__gxx_personality_v0"))
      Personality = *reinterpret_cast<uintptr_t *>(Place);
  });
  if (const Exports Bound = Exports::around(Personality); isCxxLibrary(Bound))
    return Bound;
  if (isCxxLibrary(User))
    return User;
  // libc++ keeps its operators in libc++abi, which a module need not name.
  const bool NeedsLibcxx = User.lists(DT_NEEDED, "libc++.so.1");
  if (const Exports Needed = Exports::firstWhere([&](const Exports &Each) {
        return isCxxLibrary(Each) &&
               (User.lists(DT_NEEDED, Each.fileName()) ||
                (NeedsLibcxx && Each.lists(DT_SONAME, "libc++abi.so.1")));
      }))
    return Needed;
  return Exports::firstWith(BACKSTOP_GET_HANDLER);
}

template <typename Function>
static Function *findFunction(const Exports &Module, const char *Name) {
  return reinterpret_cast<Function *>(Module.addressOf(Name));
}

void heap::handleNewFailure(size_t Size, uintptr_t Caller) {
  auto *GetHandler = getNewHandler;
  void *(*LibraryNew)(size_t) = nullptr;
  // The weak references are null if the C++ library came later, with a plugin.
  if (!getNewHandler || !throwBadAlloc) {
    const Exports Library = cxxLibraryOf(Exports::around(Caller - 1));
    if (!GetHandler)
      GetHandler = findFunction<NewHandler()>(Library, BACKSTOP_GET_HANDLER);
    // An executable that has both a C++ library and the allocator has only
    // ours.
    if (!Library.segmentOf(reinterpret_cast<void *>(handleNewFailure)))
      LibraryNew = findFunction<void *(size_t)>(Library, "_Znwm");
  }
  if (NewHandler Handler = GetHandler ? GetHandler() : nullptr)
    return Handler();
  if (throwBadAlloc)
    throwBadAlloc();
  // A copy from an archive has its own operator, but may lack
  // __throw_bad_alloc.
  if (LibraryNew)
    LibraryNew(SIZE_MAX / 2);
  fatal("out-of-memory",
        "operator new cannot allocate %zu bytes, and the process has no C++ "
        "library to throw std::bad_alloc",
        Size);
}
