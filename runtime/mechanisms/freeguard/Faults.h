//===- Faults.h - Reports for hits on guards --------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_FREEGUARD_FAULTS_H
#define BACKSTOP_MECHANISMS_FREEGUARD_FAULTS_H

namespace backstop::freeguard {

/// From now on, an access to a guard, to an object of no bytes or to a freed
/// large object is reported. Other faults are left to the program.
void watchFaults();

} // namespace backstop::freeguard

#endif // BACKSTOP_MECHANISMS_FREEGUARD_FAULTS_H
