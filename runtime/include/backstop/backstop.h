/* backstop.h - Backstop's interface for programs
 *
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
 *
 * Opting a function out, default options, the violation handler, copying code,
 * changing a signal's context and annotations for fibres. Valid as C89 and C++.
 * The functions exist only in programs linked with a Backstop flag; the macros
 * may be used in any.
 */

#ifndef BACKSTOP_BACKSTOP_H
#define BACKSTOP_BACKSTOP_H

#include <stddef.h>

/* Leaves the return address of the function that it marks unprotected. */
#ifdef __SANITIZE_SHADOWSTACK__
#define BACKSTOP_NO_SHADOWSTACK                                                \
  __attribute__((__annotate__("backstop.no_shadowstack")))
#else
#define BACKSTOP_NO_SHADOWSTACK
#endif

/* Keeps the return address of the function that it marks on the data stack. */
#ifdef __SANITIZE_SPLITSTACK__
#define BACKSTOP_NO_SPLITSTACK                                                 \
  __attribute__((__annotate__("backstop.no_splitstack")))
#else
#define BACKSTOP_NO_SPLITSTACK
#endif

/* Lets the function that it marks read code. */
#ifdef __SANITIZE_XOM__
#define BACKSTOP_NO_XOM __attribute__((__annotate__("backstop.no_xom")))
#else
#define BACKSTOP_NO_XOM
#endif

/* Leaves the place, the blocks and the return address of the function that it
 * marks as they are, and the pointers to it too. */
#ifdef __SANITIZE_DIVERSIFY__
#define BACKSTOP_NO_DIVERSIFY                                                  \
  __attribute__((__annotate__("backstop.no_diversify")))
#else
#define BACKSTOP_NO_DIVERSIFY
#endif

/* Makes pointers to the function that it marks point to its code. */
#ifdef __SANITIZE_HIDE_CODE_POINTERS__
#define BACKSTOP_NO_HIDE_CODE_POINTERS                                         \
  __attribute__((__annotate__("backstop.no_hide-code-pointers")))
#else
#define BACKSTOP_NO_HIDE_CODE_POINTERS
#endif

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)
/* NOLINTBEGIN(readability-identifier-naming): a C interface. */

/* Later versions add members at the end only; `size` says which are there. */
struct backstop_violation {
  size_t size;          /* The runtime's sizeof(struct backstop_violation). */
  const char *kind;     /* As in the report: "return-address-mismatch". */
  const void *pc;       /* In the function whose check failed. */
  const void *address;  /* The memory that was found corrupt, or read. */
  const void *expected; /* What it should have held; null for "code-read". */
  const void *found;    /* What it held; null for "code-read". */
  int recoverable;      /* Non-zero if the program goes on afterwards. */
};

/* A handler's answers. Neither decides whether the program goes on. */
#define BACKSTOP_PRINT_REPORT 0
#define BACKSTOP_SUPPRESS_REPORT 1

/* Lets a "code-read" happen, with no report. For any other kind it means
 * BACKSTOP_PRINT_REPORT. */
#define BACKSTOP_ALLOW_READ 2

/* Runs before the report, on the runtime's stack, with signals blocked. It must
 * return or end the process, and should be async-signal-safe. */
typedef int (*backstop_violation_handler)(const struct backstop_violation *);

/* Installs the process's handler, or none for a null pointer, and returns the
 * previous one. Thread-safe. */
backstop_violation_handler
__backstop_set_violation_handler(backstop_violation_handler Handler);

/* Define this to give options in the syntax of BACKSTOP_OPTIONS, which
 * overrides them. It runs before constructors, so just return a constant. */
const char *__backstop_default_options(void);

/* Like memcpy, but From may point into execute-only code. */
void *__backstop_copy_code(void *To, const void *From, size_t Size);

/* For signal handlers, whose third argument is Context. Under the split stack a
 * plain store to the rip, rsp or r14 of protected code is a violation, and
 * these change them instead. Pc has to expect the stack pointers that it gets:
 * within a protected function r14 is one too, and at a function's entry only
 * rsp is. */
void __backstop_set_signal_pc(void *Context, const void *Pc);
void __backstop_set_signal_sp(void *Context, const void *Rsp, const void *R14);

/* For fibre libraries. Switching stacks needs no annotation, with one
 * exception: under the traditional layout, a stack that lies inside the calling
 * thread's own, as a local array does, must be noted before it is used. The
 * compiler does that for makecontext, sigaltstack, clone and Boost.Context.
 * Noting any other stack does nothing. */
void __backstop_note_stack(const void *Start, size_t Size);

/* Gives back the shadow memory of a stack that has no live frames. Optional. */
void __backstop_forget_stack(const void *Start, size_t Size);

/* For schedulers that copy stacks out and back in, as greenlet and libaco do.
 * Wherever one copies Size bytes of stack at Start, it saves or restores the
 * same range's return addresses, which the runtime keeps in hidden memory. All
 * four functions are thread-safe and async-signal-safe, and do nothing in a
 * process that keeps no return addresses apart. A library that may run without
 * Backstop names them in `#pragma weak`, and calls them if they are not null.
 */

/* Names a saved copy. Zero names an empty one, and is always valid. */
typedef unsigned long backstop_return_addresses;

/* The most hidden memory that a copy of the range would take now. */
size_t __backstop_return_addresses_size(const void *Start, size_t Size);

backstop_return_addresses __backstop_save_return_addresses(const void *Start,
                                                           size_t Size);

/* Start and Size must be those that were saved. The copy stays valid. */
void __backstop_restore_return_addresses(backstop_return_addresses Saved,
                                         const void *Start, size_t Size);

/* Frees a copy, whether or not it was ever restored. */
void __backstop_release_return_addresses(backstop_return_addresses Saved);

/* NOLINTEND(readability-identifier-naming) */
#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif /* BACKSTOP_BACKSTOP_H */
