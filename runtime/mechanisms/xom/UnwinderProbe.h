//===- UnwinderProbe.h - libgcc's look at code ------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// At an address without unwind information, libgcc tests whether the code there
// is the sigreturn sequence. A profiler's backtrace() can do that anywhere.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_XOM_UNWINDERPROBE_H
#define BACKSTOP_MECHANISMS_XOM_UNWINDERPROBE_H

#include <ucontext.h>

namespace backstop::xom {

/// If \p Context is stopped at that test, moves it on with the answer "no" and
/// returns true. The answer does not depend on the code, and so discloses none.
/// It is also right, since libc's own sigreturn has unwind information.
bool skipUnwinderProbe(ucontext_t &Context);

} // namespace backstop::xom

#endif // BACKSTOP_MECHANISMS_XOM_UNWINDERPROBE_H
