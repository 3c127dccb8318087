//===- Faults.h - Telling a stale access from other faults ------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_OSCAR_FAULTS_H
#define BACKSTOP_MECHANISMS_OSCAR_FAULTS_H

namespace backstop::oscar {

/// Puts Oscar's fault filters in front of the actions for SIGSEGV and SIGBUS. A
/// later call takes the signals back if the program has bypassed the filters
/// since.
void watchFaults();

} // namespace backstop::oscar

#endif // BACKSTOP_MECHANISMS_OSCAR_FAULTS_H
