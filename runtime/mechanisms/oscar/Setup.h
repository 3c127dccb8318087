//===- Setup.h - Working out Oscar's settings -------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_OSCAR_SETUP_H
#define BACKSTOP_MECHANISMS_OSCAR_SETUP_H

namespace backstop::oscar {

/// Fills in Parameters, once, from the options and from what the kernel offers.
/// A call from within __backstop_default_options() leaves them zero.
void configure();

} // namespace backstop::oscar

#endif // BACKSTOP_MECHANISMS_OSCAR_SETUP_H
