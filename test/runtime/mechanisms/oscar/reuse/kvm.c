// KVM adds a thread of the kernel's to the process, which takes no signal. A
// scan does not wait for it. The guest has no memory, so it ends at once.
//
// REQUIRES: kvm
// RUN: %compile
// RUN: %oscar:oscar_arena_mb=64:verbosity=1 %t | FileCheck %s
// CHECK: a scan has found
// CHECK: EXITED WITH 0

#include "../Inputs/reuse.h"

#include <linux/kvm.h>
#include <sys/ioctl.h>

int main(void) {
  const int Machine = ioctl(open("/dev/kvm", O_RDWR), KVM_CREATE_VM, 0);
  REQUIRE(Machine >= 0);
  const int Processor = ioctl(Machine, KVM_CREATE_VCPU, 0);
  REQUIRE(Processor >= 0);
  // Newer kernels start the thread only now.
  ioctl(Processor, KVM_RUN, 0);
  isReused(0, 2);
}
