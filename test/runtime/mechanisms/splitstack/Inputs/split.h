// What the split stack's run-time tests share. exercise() prints "works" and,
// with HIJACK=1, overwrites the place of a return address on the data stack.

#ifndef BACKSTOP_TEST_SPLIT_H
#define BACKSTOP_TEST_SPLIT_H

#include "../../shadowstack/Inputs/exercise.h"

#include <stdbool.h>
#include <stdint.h>

#define NOINLINE __attribute__((noinline, disable_tail_calls))

#ifdef __cplusplus
extern "C" {
#endif
// Weak, so that an unprotected control links.
__attribute__((weak)) uintptr_t __backstop_splitstack_mirror_origin_v1(void);
__attribute__((weak)) bool __backstop_splitstack_is_in_mirror_v1(uintptr_t);
#ifdef __cplusplus
}
#endif

HELPER char *slotOf(const volatile void *Address) {
  return (char *)(__backstop_splitstack_mirror_origin_v1() +
                  (uintptr_t)Address / 2);
}

#endif // BACKSTOP_TEST_SPLIT_H
