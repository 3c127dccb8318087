// No call writes to the data stack, yet endless recursion still ends at its guard.
//
// RUN: %clang_splitstack -O2 %s -o %t && %t

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

enum { StackSize = 1 << 20 };
static volatile long Depth;

__attribute__((noinline, disable_tail_calls)) static void descend(void) {
  // Each frame takes at least 16 bytes.
  if (++Depth > StackSize / 16)
    _exit(1);
  descend();
}

static void onFault(int Signal) { _exit(Signal != SIGSEGV); }

static void *thread(void *Alternate) {
  sigaltstack(&(stack_t){.ss_sp = Alternate, .ss_size = StackSize}, NULL);
  descend();
  return NULL;
}

int main(void) {
  sigaction(SIGSEGV,
            &(struct sigaction){.sa_handler = onFault, .sa_flags = SA_ONSTACK},
            NULL);
  pthread_attr_t Attributes;
  pthread_attr_init(&Attributes);
  pthread_attr_setstacksize(&Attributes, StackSize);
  pthread_t Thread;
  pthread_create(&Thread, &Attributes, thread, malloc(StackSize));
  pthread_join(Thread, NULL);
  return 1;
}
