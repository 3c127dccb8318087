//===- ThreadWords.cpp - The words in thread-local storage ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "services/mirror/ThreadWords.h"

using namespace backstop;

/// It has no initial value, as GNU ld 2.40 cannot combine one with a program's
/// over-aligned thread-local data.
static __thread ThreadWords Words __attribute__((tls_model("initial-exec")));

intptr_t backstop::threadWordsOffset() {
  return uintptr_t(&Words) - arch::threadPointer();
}

void backstop::startThreadWords(uintptr_t) {}

ThreadWords &backstop::claimThreadWords() { return Words; }

void backstop::resetThreadWordsAtExit(uintptr_t) {}
