// A self-inflicted return-address overwrite, for protection tests.
//
// Unprotected, hijack() prints HIJACKED and exits with status 0, which is the
// control. Protected, it is stopped at its return.

#ifndef BACKSTOP_TEST_HIJACK_H
#define BACKSTOP_TEST_HIJACK_H

#include <unistd.h>

// Entered by a return, so the stack is not aligned as for a call.
__attribute__((force_align_arg_pointer, noinline, unused)) static void
hijacked(void) {
  static const char Message[] = "HIJACKED\n";
  _exit(write(STDOUT_FILENO, Message, sizeof(Message) - 1) < 0);
}

// The address of the enclosing function's return address.
#define RETURN_SLOT() ((void *volatile *)__builtin_frame_address(0) + 1)

// Redirects the enclosing function's return to hijacked().
#define OVERWRITE_RETURN_ADDRESS() (*RETURN_SLOT() = (void *)hijacked)

// The call through a pointer forces the caller to use the shadow mirror: a
// leaf would keep its return address in a register.
__attribute__((noinline, unused)) static void
storeHijacked(void *volatile *Slot) {
  *Slot = (void *)hijacked;
}

__attribute__((noinline, disable_tail_calls, unused)) static void hijack(void) {
  void (*volatile Store)(void *volatile *) = storeHijacked;
  Store(RETURN_SLOT());
}

#endif // BACKSTOP_TEST_HIJACK_H
