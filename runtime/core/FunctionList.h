//===- FunctionList.h - Functions that the linker collects ------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A list is a read-only section, to which any object of a module can add
// entries. It tells the module which parts of the runtime it has linked, with
// no weak symbol. The entries hold distances, so a list can be read before
// relocation.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_CORE_FUNCTIONLIST_H
#define BACKSTOP_CORE_FUNCTIONLIST_H

#include "base/Base.h"

namespace backstop {

struct ListedFunction {
  /// The list gives this its meaning. An entry with zero has no function.
  int32_t Tag;
  /// The distance from this entry to the function.
  int32_t Distance;

  template <typename Function> Function *get() const {
    return reinterpret_cast<Function *>(uintptr_t(this) + Distance);
  }
};

} // namespace backstop

/// Declares the bounds __start_List and __stop_List.
#define BACKSTOP_DECLARE_LIST(List)                                            \
  extern "C" __attribute__((visibility("hidden")))                             \
  const backstop::ListedFunction __start_##List[],                             \
      __stop_##List[]

/// Adds an entry without a function. The linker defines the bounds only for a
/// list that has an entry.
#define BACKSTOP_CREATE_LIST(List)                                             \
  asm(".pushsection " #List ", \"aR\", @progbits\n"                            \
      ".balign 4\n"                                                            \
      ".long 0, 0\n"                                                           \
      ".popsection")

/// Declares the static function \p Name, of the type \p Type, and lists it.
#define BACKSTOP_LIST_FUNCTION(List, Tag, Type, Name)                          \
  __attribute__((used)) static Type Name asm(#Name);                           \
  __attribute__((used)) static void Name##Entry() {                            \
    asm(".pushsection " #List ", \"aR\", @progbits\n"                          \
        ".balign 4\n"                                                          \
        "1: .long %c0, " #Name " - 1b\n"                                       \
        ".popsection"                                                          \
        :                                                                      \
        : "i"(int32_t(Tag)));                                                  \
  }

#endif // BACKSTOP_CORE_FUNCTIONLIST_H
