// The switch tests its value only because of the distant case. The holes in its
// table lead to a trap.

// RUN: %clang_shadowstack -O2 -fPIC -shared %s -o %t
// RUN: %verify %t | FileCheck %s --check-prefix=TRAPS
// TRAPS: PASS: 0 faults, 0 unmet, 0 unproved

// Without the trap they lead into whatever comes next, which is a fault.
// RUN: %clang_shadowstack -O2 -fPIC -S %s -o - | sed /ud2/d > %t.s
// RUN: %clang_shadowstack -shared %t.s -o %t
// RUN: not %verify %t | FileCheck %s --check-prefix=BAD

// Holes excuse no missing check.
// RUN: %clang_shadowstack -O2 -fPIC -shared -DDEFAULT %s -o %t
// RUN: %altered %t picks 'cmpq .*\(%rsp\)' | FileCheck %s --check-prefix=BAD
// BAD: fault: shadowstack: picks: the return address is not checked

int use(int);

int picks(int Which) {
  int Result = use(0);
  switch (Which) {
  case 0:
    return Result + use(1);
  case 1:
    return Result - use(2);
  case 2:
    return Result * use(3);
  case 7:
    return Result ^ use(4);
  case 8:
    return Result | use(5);
  case 100000:
    return Result & use(6);
  default:
#ifdef DEFAULT
    return 0;
#else
    __builtin_unreachable();
#endif
  }
}
