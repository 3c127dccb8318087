// The label from which a table is measured does not turn a tail call through a
// pointer into a computed goto.

// RUN: %clang_splitstack -O2 -fsanitize=xom,hide-code-pointers \
// RUN:   -fsanitize-diversify-seed=1 %s -o %t
// RUN: %verify %t | FileCheck %s
// CHECK: PASS: 0 faults, 0 unmet, 0 unproved

volatile int Sink;

int scans(const volatile unsigned *P, int (*Next)(void)) {
  if (Next)
    return Next();
  for (;; ++P) {
    switch (*P) {
    case 0:
      return 0;
    case 1:
      Sink += 3;
      break;
    case 2:
      Sink ^= 5;
      break;
    case 3:
      Sink *= 7;
      break;
    case 4:
      Sink = 11;
      break;
    case 5:
      Sink |= 13;
      break;
    case 6:
      Sink &= 14;
      break;
    case 7:
      Sink /= 15;
      break;
    case 8:
      Sink %= 16;
      break;
    default:
      break;
    }
  }
}

int main(void) { return 0; }
