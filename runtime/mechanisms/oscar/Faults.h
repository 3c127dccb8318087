//===- Faults.h - Telling a stale access from other faults ------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_OSCAR_FAULTS_H
#define BACKSTOP_MECHANISMS_OSCAR_FAULTS_H

namespace backstop::oscar {

/// Puts the filter in front of the action for SIGSEGV, again if need be.
void watchFaults();

} // namespace backstop::oscar

#endif // BACKSTOP_MECHANISMS_OSCAR_FAULTS_H
