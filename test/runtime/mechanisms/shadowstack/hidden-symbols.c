// An executable whose link hides its symbols still shares its runtime and its
// interposers with libraries, and exports nothing else.
//
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %clang_plain -O2 -fPIC -shared -I%root/runtime/include -DPLAIN %s -o plain.so
// RUN: %clang_shadowstack -O2 -fPIC -shared %S/Inputs/library.c -o protected.so
// RUN: %clang_shadowstack -O2 -c %s -o main.o && llvm-ar rc main.a main.o
// RUN: echo '/* { */ { local: *; };' > bare
// RUN: echo '{ global : _start; local: *; };' > anonymous
// RUN: echo 'V1 { global: _start; local: *; };' > named
// RUN: echo --version-script named > options
//
// DEFINE: %{linker} = bfd
// DEFINE: %{exports} = -rdynamic
// DEFINE: %{link} = %clang_shadowstack -fuse-ld=%{linker} %{exports} main.a ./plain.so ./protected.so -o a
// DEFINE: %{check} = env HIJACK=1 ./a | FileCheck %s && \
// DEFINE:   llvm-nm -D --defined-only a | FileCheck %s --check-prefix=EXPORTS --implicit-check-not="T main"
// DEFINE: %{all} = %{link} -Wl,--exclude-libs,ALL,--gc-sections && %{check} && \
// DEFINE:   %{link} -Wl,-O1,--version-script=anonymous && %{check} && \
// DEFINE:   %{link} -Xlinker --version-script -Xlinker named && %{check} && \
// DEFINE:   %{link} -Wl,@options && %{check} && \
// DEFINE:   cat bare | %{link} -Wl,--version-script=/dev/stdin && %{check} && \
// DEFINE:   %{link} -Wl,--version-script,bare,--exclude-libs=ALL && %{check}
// RUN: %{all}
// RUN: %build/bin/backstop-verify --require=shadowstack a
// REDEFINE: %{exports} =
// RUN: %{all}
// REDEFINE: %{exports} = -rdynamic
// REDEFINE: %{linker} = lld
// RUN: %{all}
// REDEFINE: %{linker} = gold
// RUN: %if ld.gold %{ %{all} %}
// REDEFINE: %{linker} = mold
// RUN: %if ld.mold %{ %{all} %}
//
// CHECK: works
// CHECK-NEXT: the executable's handler
// EXPORTS: pthread_create

#include "Inputs/shadow.h"

#include <backstop/backstop.h>

void runInLibrary(void *(*Routine)(void *));
void libraryExercise(void);

#ifdef PLAIN
#pragma weak __backstop_save_return_addresses

// A library that was built for an older libc asks for this version.
__typeof__(pthread_create) createAsOfOld;
__asm__(".symver createAsOfOld, pthread_create@GLIBC_2.2.5");

void runInLibrary(void *(*Routine)(void *)) {
  __typeof__(pthread_create) *volatile Old = createAsOfOld;
  REQUIRE(Old == pthread_create);
  REQUIRE(__backstop_save_return_addresses);
  runThread(Routine, NULL);
}
#else
static uintptr_t Slot;

static void *dirty(void *Argument) {
  REQUIRE(descend(100) == 100);
  Slot = slotOf((uintptr_t)__builtin_frame_address(0));
  return Argument;
}

static int handle(const struct backstop_violation *Violation) {
  _exit(!Violation || dprintf(STDOUT_FILENO, "the executable's handler\n") < 0);
}

int main(void) {
  runInLibrary(dirty);
  REQUIRE(isReleased(Slot));
  __backstop_set_violation_handler(handle);
  libraryExercise();
  return 1;
}
#endif
