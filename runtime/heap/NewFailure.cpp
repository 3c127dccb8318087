//===- NewFailure.cpp - What new does without memory ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Borrows the new-handler and the exception from the program's C++ library,
// without depending on one. libstdc++ and libc++ have the same names for them.
//
//===----------------------------------------------------------------------===//

#include "common/Print.h"
#include "heap/Exports.h"
#include "heap/NewDelete.h"

using namespace backstop;
using namespace backstop::heap;

#define BACKSTOP_GET_HANDLER "_ZSt15get_new_handlerv"
#define BACKSTOP_THROW "_ZSt17__throw_bad_allocv"

using NewHandler = void (*)();
#pragma GCC visibility push(default)
__attribute__((weak)) NewHandler getNewHandler() asm(BACKSTOP_GET_HANDLER);
__attribute__((weak)) void throwBadAlloc() asm(BACKSTOP_THROW);
#pragma GCC visibility pop

/// \p Linked is null if the C++ library came later, with a plugin.
template <typename Function>
static Function *findFunction(Function *Linked, const char *Name) {
  return Linked ? Linked
                : reinterpret_cast<Function *>(
                      Exports::firstWith(Name).addressOf(Name));
}

void *heap::retryNew(size_t Size, size_t Alignment, Family From,
                     uintptr_t Caller) {
  auto *GetHandler = findFunction(getNewHandler, BACKSTOP_GET_HANDLER);
  while (NewHandler Handler = GetHandler ? GetHandler() : nullptr) {
    Handler();
    if (void *Object = allocateAligned(Size, Alignment, From, Caller))
      return Object;
  }
  if (auto *Throw = findFunction(throwBadAlloc, BACKSTOP_THROW))
    Throw();
  fatal("out-of-memory",
        "operator new cannot allocate %zu bytes, and the process has no C++ "
        "library to throw std::bad_alloc",
        Size);
}
