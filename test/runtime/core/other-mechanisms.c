// An executable links only its own mechanisms. A library brings the others, and
// shares the executable's options, handler and hooks.
//
// RUN: rm -rf %t && mkdir %t && cd %t
// DEFINE: %{library} = %backstop_clang -O1 -fPIC -shared -DLIBRARY %s
// RUN: %{library} -fsanitize=xom -fsanitize-xom-enforce=checks -o xom.so
// RUN: %{library} -fsanitize=shadowstack -o parallel.so
// RUN: %{library} -fsanitize=shadowstack %traditional -o traditional.so
// RUN: %{library} -fsanitize=shadowstack %traditional -static-libsan -o own-copy.so
// RUN: %{library} -fsanitize=splitstack -o split.so
//
// RUN: %clang_shadowstack -O1 %s -o shadow
// RUN: llvm-nm shadow | FileCheck %s --check-prefix=SYMBOLS \
// RUN:   --implicit-check-not='{{xom|splitstack|diversify|traditional|heap}}'
// SYMBOLS: __backstop_shadowstack_mismatch_abort_v1
// RUN: %backstop_clang -O1 -fsanitize=xom -fsanitize-xom-enforce=checks %s -o xom
// RUN: llvm-nm xom | FileCheck %s --check-prefix=XOM-SYMBOLS \
// RUN:   --implicit-check-not='{{mirror|shadowstack|splitstack|diversify}}'
// XOM-SYMBOLS: __backstop_xom_start_module_v1
//
// Options of a mechanism that is not linked in are known, and read only once.
// DEFINE: %{run} = env BACKSTOP_OPTIONS=oscar_batch=1:nonsense=1
// DEFINE: %{check} = 2>&1 | FileCheck %s --implicit-check-not=option --check-prefix=CAUGHT
// RUN: %{run} ./shadow ./xom.so readCode %{check} -DKIND=code-read
// RUN: %{run} ./shadow ./traditional.so smash %{check} -DKIND=return-address-mismatch
// RUN: %{run} ./shadow ./own-copy.so smash %{check} -DKIND=return-address-mismatch
// RUN: %{run} ./xom ./parallel.so smash %{check} -DKIND=return-address-mismatch
// RUN: %{run} ./xom ./traditional.so smash %{check} -DKIND=return-address-mismatch
// CAUGHT: unknown option 'nonsense'
// CAUGHT: the executable's handler: [[KIND]]
//
// The same holds for a library among the inputs, and with other linkers.
// RUN: %clang_shadowstack -O1 -fuse-ld=lld %s ./xom.so -o linked
// RUN: %{run} ./linked ./xom.so readCode %{check} -DKIND=code-read
// RUN: %if ld.gold %{ %clang_shadowstack -O1 -fuse-ld=gold %s -o gold && \
// RUN:   %{run} ./gold ./xom.so readCode %{check} -DKIND=code-read %}
//
// The executable's functions reach a library's mechanism through its hooks, and
// no hook outlives a copy of the runtime that is unloaded.
// RUN: ./xom ./split.so work | FileCheck %s --check-prefixes=NONE,SOME
// RUN: ./xom ./traditional.so work | FileCheck %s --check-prefixes=NONE,SOME
// RUN: ./shadow ./split.so work | FileCheck %s --check-prefix=SOME
// RUN: ./shadow ./own-copy.so work | FileCheck %s --check-prefixes=SOME,UNLOADED
// RUN: ./xom ./own-copy.so work | FileCheck %s --check-prefixes=NONE,SOME,UNLOADED
// NONE: before: nothing to save
// SOME: loaded: saved
// UNLOADED: unloaded
// SOME: done

#include <backstop/backstop.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#ifdef LIBRARY
void *work(void *Argument) {
  fflush(stdout);
  return Argument;
}

void *readCode(void *Argument) {
  const volatile char *volatile Code = (const char *)work;
  return (char *)Argument + *Code;
}

void *smash(void *Argument) {
  ((void *volatile *)__builtin_frame_address(0))[1] = Argument;
  return NULL;
}
#else
static int handle(const struct backstop_violation *Violation) {
  printf("the executable's handler: %s\n", Violation->kind);
  _exit(fflush(stdout));
}

static void *idle(void *Argument) { return Argument; }

static int runThread(void *(*Routine)(void *)) {
  pthread_t Thread;
  return pthread_create(&Thread, NULL, Routine, NULL) ||
         pthread_join(Thread, NULL);
}

static void useStackFunctions(const char *When) {
  static _Alignas(16) char Stack[4096];
  __backstop_note_stack(Stack, sizeof(Stack));
  backstop_return_addresses Saved =
      __backstop_save_return_addresses(Stack, sizeof(Stack));
  __backstop_restore_return_addresses(Saved, Stack, sizeof(Stack));
  __backstop_release_return_addresses(Saved);
  __backstop_forget_stack(Stack, sizeof(Stack));
  printf("%s: %s\n", When, Saved ? "saved" : "nothing to save");
}

int main(int Argc, char **Argv) {
  __backstop_set_violation_handler(handle);
  useStackFunctions("before");
  void *Library = Argc == 3 ? dlopen(Argv[1], RTLD_NOW) : NULL;
  if (!Library || runThread(dlsym(Library, Argv[2])))
    return 1;
  useStackFunctions("loaded");
  dlclose(Library);
  if (!dlopen(Argv[1], RTLD_NOW | RTLD_NOLOAD))
    puts("unloaded");
  useStackFunctions("after");
  return runThread(idle) || puts("done") < 0;
}
#endif
