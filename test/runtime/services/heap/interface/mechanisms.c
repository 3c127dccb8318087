// An allocator works beside each of the other mechanisms.
//
// DEFINE: %{flags} =
// DEFINE: %{check} = \
// DEFINE:   %backstop_clang -fuse-ld=lld -O1 -fno-builtin %{flags} %s -o %t \
// DEFINE:     %heap_flag && \
// DEFINE:   %run %heap %t | FileCheck %s
//
// REDEFINE: %{flags} = -fsanitize=shadowstack,hide-code-pointers
// RUN: %{check}
// REDEFINE: %{flags} = -fsanitize=splitstack,xom,diversify %isolate
// RUN: %{check}
// REDEFINE: %{flags} = -fsanitize=shadowstack,diversify %traditional \
// REDEFINE:   -fsanitize-diversify-returns=xor
// RUN: %{check}
// REDEFINE: %{flags} = -fsanitize=shadowstack -fuse-ld=gold
// RUN: %if ld.gold && linked %{ %{check} %}
// REDEFINE: %{flags} = -fsanitize=shadowstack,xom -static
// RUN: %if linked %{ %{check} %}
// REDEFINE: %{flags} = -fsanitize=xom -static-pie
// RUN: %if linked %{ %{check} %}
// REDEFINE: %{flags} = -fsanitize=splitstack -static-pie
// RUN: %if linked %{ %{check} %}
// REDEFINE: %{flags} = -fsanitize=shadowstack,xom -shared-libsan
// RUN: %if linked %{ %{check} %}
// REDEFINE: %{flags} = -fsanitize=splitstack -shared-libsan
// RUN: %if linked %{ %{check} %}
//
// CHECK: from a thread
// CHECK: ERROR: Backstop: double-free
// CHECK: EXITED WITH 42

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/// The allocator may call this before the other mechanisms have started.
const char *__backstop_default_options(void) {
  return strchr(" abort_on_error=0:exitcode=42", 'a');
}

static void *work(void *Text) { return strdup(Text); }

int main(void) {
  pthread_t Thread;
  void *Text;
  pthread_create(&Thread, NULL, work, "from a thread");
  pthread_join(Thread, &Text);
  fprintf(stderr, "%s\n", (char *)Text);
  free(Text);
  free(Text);
}
