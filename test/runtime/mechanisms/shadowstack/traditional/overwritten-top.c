// A thread's storage lies just above its stack. One linear overflow replaces a
// return address and then the top of the shadow stack, with a pointer to an
// entry that vouches for it.
//
// RUN: %clang_plain -O2 %s -o %t.plain && %t.plain | FileCheck %s
// RUN: %clang_traditional -O2 %s -o %t
// RUN: not --crash %t | count 0
//
// The forgery itself is right: it works for an attacker who knows the key.
// RUN: %t key | FileCheck %s
// CHECK: HIJACKED

#include "../Inputs/exercise.h"

typedef unsigned long Word;

#ifdef __SANITIZE_SHADOWSTACK__
extern __thread Word __backstop_shadowstack_thread_v1;
extern const Word __backstop_shadowstack_secrets_v1;
#else
static __thread Word __backstop_shadowstack_thread_v1;
static const Word __backstop_shadowstack_secrets_v1;
#endif

static Word Forged[2], Key;

// A gadget runs no prologue, so it would not mind the forged top.
__attribute__((disable_sanitizer_instrumentation)) static void land(void) {
  _exit(write(STDOUT_FILENO, "HIJACKED\n", 9) < 0);
}

// Unprotected, like the memcpy that it stands for.
__attribute__((disable_sanitizer_instrumentation)) static void
overflow(volatile Word *From) {
  volatile Word *Top = &__backstop_shadowstack_thread_v1;
  REQUIRE(From < Top && Top - From < 4096);
  Forged[0] = (Word)land;
  Forged[1] = (Word)From;
  for (volatile Word *Next = From; Next < Top; ++Next)
    *Next = (Word)land;
  *Top = (Word)Forged - Key;
}

__attribute__((disable_tail_calls)) static void *victim(void *Argument) {
  void (*volatile Overflow)(volatile Word *) = overflow;
  Overflow((volatile Word *)RETURN_SLOT());
  return Argument;
}

int main(int Argc, char **Argv) {
  (void)Argv;
  Key = Argc > 1 ? __backstop_shadowstack_secrets_v1 : 0;
  runThread(victim, NULL);
  return 0;
}
