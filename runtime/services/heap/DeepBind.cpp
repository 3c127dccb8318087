//===- DeepBind.cpp - One heap despite RTLD_DEEPBIND ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A library that is loaded with RTLD_DEEPBIND looks in its own dependencies
// first, so it would find libc's malloc and free while libc itself calls ours.
// Before the first such load, libc's symbol table is made to lead to ours.
// That covers constructors, lazy binding and whatever the library loads in
// turn, and changes no code.
//
// The loader takes the search path and the namespace from the return address,
// so the interposers leave by a jump.
//
//===----------------------------------------------------------------------===//

#include "core/Exports.h"
#include "core/Print.h"
#include "os/Error.h"
#include "os/glibc/Malloc.h"
#include "services/heap/Entry.h"
#include "services/heap/Misuse.h"

#include <dlfcn.h>
#include <pthread.h>

using namespace backstop;
using namespace backstop::heap;

static constexpr const char *Redirected[] = {
    "malloc",
    "free",
    "calloc",
    "realloc",
    "reallocarray",
    "memalign",
    "aligned_alloc",
    "posix_memalign",
    "valloc",
    "pvalloc",
    "malloc_usable_size",
    "cfree",
    "free_sized",
    "free_aligned_sized",
    "malloc_trim",
    "mallopt",
    "mallinfo",
    "mallinfo2",
    "malloc_stats",
    "malloc_info",
    BACKSTOP_LIBC_ALIAS_NAME(malloc),
    BACKSTOP_LIBC_ALIAS_NAME(free),
    BACKSTOP_LIBC_ALIAS_NAME(calloc),
    BACKSTOP_LIBC_ALIAS_NAME(realloc),
    BACKSTOP_LIBC_ALIAS_NAME(memalign),
    BACKSTOP_LIBC_ALIAS_NAME(valloc),
    BACKSTOP_LIBC_ALIAS_NAME(pvalloc),
    BACKSTOP_LIBC_ALIAS_NAME(mallopt),
    BACKSTOP_LIBC_ALIAS_NAME(mallinfo)};

static void redirectLibc() {
  // The C++ library's operators come first too, and those call malloc and free.
  stopCheckingFamilies("a library is loaded with RTLD_DEEPBIND");
  Exports Libc = Exports::ofLibc();
  for (const char *Name : Redirected) {
    Elf64_Sym *Symbol = Libc.find(Name);
    if (!Symbol)
      continue;
    uintptr_t Target = Exports::firstWith(Name).addressOf(Name);
    if (long Error = Libc.redirect(*Symbol, Target))
      return warn("a library that is loaded with RTLD_DEEPBIND will use "
                  "libc's heap, because libc's symbols cannot be changed: %s",
                  describeError(Error));
  }
}

/// Returns the function \p Name that would have been called without ours.
template <typename Function>
static Function *prepareToLoad(const char *Name, int Flags) {
  static pthread_once_t Once = PTHREAD_ONCE_INIT;
  if (Flags & RTLD_DEEPBIND)
    pthread_once(&Once, redirectLibc);
  return reinterpret_cast<Function *>(dlsym(RTLD_NEXT, Name));
}

BACKSTOP_EXPORT_WEAK void *dlopen(const char *Path, int Flags) noexcept {
  auto *Next = prepareToLoad<decltype(dlopen)>("dlopen", Flags);
  [[clang::musttail]] return Next(Path, Flags);
}

BACKSTOP_EXPORT_WEAK void *dlmopen(Lmid_t Namespace, const char *Path,
                                   int Flags) noexcept {
  auto *Next = prepareToLoad<decltype(dlmopen)>("dlmopen", Flags);
  [[clang::musttail]] return Next(Namespace, Path, Flags);
}
