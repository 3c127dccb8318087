//===- Arguments.h - Checks of the pointers that libc follows ---*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Walks formats, I/O vectors and messages, and hands each pointer in them to a
// mechanism. All of it is hidden, so each module tests against its own bounds.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SERVICES_CHECKS_ARGUMENTS_H
#define BACKSTOP_SERVICES_CHECKS_ARGUMENTS_H

#include "core/FunctionList.h"
#include "services/checks/ChecksExports.h"

#include <sys/socket.h>

#pragma GCC visibility push(hidden)

namespace backstop {

/// A va_list as the x86-64 ABI lays it out.
struct ArgumentList {
  unsigned IntegerOffset, VectorOffset;
  uintptr_t Stack, Registers;
};

/// What libc, or the kernel, will do at an address.
struct PointerUse {
  bool Reads, Writes;
};
constexpr PointerUse Reading = {true, false}, Writing = {false, true};

/// Checks addresses on behalf of an instrumented function.
struct Checker {
  using Test = void(const Checker &, uintptr_t Address, PointerUse Use);

  Test *Check;
  Response OnAccess;
  /// The frame that the entry point has built by pushing rbp.
  const void *Entry;
  /// If not null, a failure only sets this flag.
  bool *Failed = nullptr;

  void check(const void *Pointer, PointerUse Use = Reading) const {
    Check(*this, uintptr_t(Pointer), Use);
  }

  void fail(ReportFunction &Report, uintptr_t Address, Response How) const {
    if (Failed) {
      *Failed = true;
      return;
    }
    if (How == Response::Trap)
      __builtin_trap();
    auto *Saved = static_cast<const uintptr_t *>(Entry);
    Report(Address, How, Saved[1], uintptr_t(Saved + 2), Saved[0], 0);
  }
};

void checkFormat(const Checker &Guard, const char *Format,
                 const ArgumentList *Arguments);
// In these two, \p Use is what becomes of the buffers.
void checkVector(const Checker &Guard, const iovec *Vector, size_t Count,
                 PointerUse Use);
void checkMessage(const Checker &Guard, const msghdr *Message, PointerUse Use);

// NOLINTNEXTLINE(bugprone-dynamic-static-initializers): the linker defines it.
BACKSTOP_DECLARE_LIST(backstop_argument_tests);

/// Runs the tests that other mechanisms of the module have listed. A function
/// with several mechanisms calls the entry points of only one.
inline void runListedTests(const Checker &Guard, uintptr_t Address,
                           PointerUse Use) {
  BACKSTOP_CREATE_LIST(backstop_argument_tests);
  for (const ListedFunction *Entry = __start_backstop_argument_tests;
       Entry < __stop_backstop_argument_tests; ++Entry)
    if (Entry->Tag)
      Entry->get<Checker::Test>()(Guard, Address, Use);
}

} // namespace backstop

#pragma GCC visibility pop

/// Declares the static Checker::Test \p Name, for runListedTests(). It has to
/// choose its own response.
#define BACKSTOP_LIST_ARGUMENT_TEST(Name)                                      \
  BACKSTOP_LIST_FUNCTION(backstop_argument_tests, 1, Checker::Test, Name)

/// Defines the entry points of \p Mechanism for one response. A va_list is
/// passed as a pointer to its one element.
#define BACKSTOP_ARGUMENT_CHECKS(Mechanism, Check, Name, OnAccess)             \
  extern "C" void __backstop_##Mechanism##_check_format_##Name(                \
      const char *Format, const ArgumentList *Arguments) {                     \
    checkFormat({Check, OnAccess, __builtin_frame_address(0)}, Format,         \
                Arguments);                                                    \
  }                                                                            \
  BACKSTOP_BUFFER_CHECKS(Mechanism##_check, Check, Name, OnAccess, Reading)    \
  BACKSTOP_BUFFER_CHECKS(Mechanism##_check_input, Check, Name, OnAccess,       \
                         Writing)

/// Defines those of them that are for one direction of I/O.
#define BACKSTOP_BUFFER_CHECKS(Prefix, Check, Name, OnAccess, Use)             \
  extern "C" void __backstop_##Prefix##_iovec_##Name(const iovec *Vector,      \
                                                     int Count) {              \
    checkVector({Check, OnAccess, __builtin_frame_address(0)}, Vector, Count,  \
                Use);                                                          \
  }                                                                            \
  extern "C" void __backstop_##Prefix##_msghdr_##Name(const msghdr *Message) { \
    checkMessage({Check, OnAccess, __builtin_frame_address(0)}, Message, Use); \
  }

/// Defines what the entries of Printf.inc call.
#define BACKSTOP_PRINTF_CHECK(Mechanism, Check)                                \
  extern "C" void __backstop_##Mechanism##_check_printf(                       \
      const char *Format, const ArgumentList *Arguments, Response OnAccess,    \
      const void *Entry) {                                                     \
    checkFormat({Check, OnAccess, Entry}, Format, Arguments);                  \
  }

#endif // BACKSTOP_SERVICES_CHECKS_ARGUMENTS_H
