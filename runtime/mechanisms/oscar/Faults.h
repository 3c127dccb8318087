//===- Faults.h - Telling a stale access from other faults ------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_OSCAR_FAULTS_H
#define BACKSTOP_MECHANISMS_OSCAR_FAULTS_H

namespace backstop::oscar {

/// Puts Oscar's fault filter in front of the action for SIGSEGV. A later call
/// takes the signal back if the program has bypassed the filter since.
void watchFaults();

} // namespace backstop::oscar

#endif // BACKSTOP_MECHANISMS_OSCAR_FAULTS_H
