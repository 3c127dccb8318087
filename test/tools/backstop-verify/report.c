// Coverage, requirements and JSON.

// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %clang_plain -O2 -DPLAIN -c %s -o plain.o
// RUN: %clang_shadowstack -O2 %s -o whole
// RUN: %clang_shadowstack -O2 %s plain.o -o mixed

// RUN: %status %verify mixed | FileCheck %s
// CHECK:      shadowstack: covers 3 of 6 functions
// CHECK-NEXT:   1 protected: in the shadow
// CHECK-NEXT:   1 elided: cannot write its return address
// CHECK-NEXT:       leaf
// CHECK-NEXT:   1 elided: never returns
// CHECK-NEXT:       spins
// CHECK-NEXT:   1 opted out: by a macro
// CHECK-NEXT:       excluded
// CHECK-NEXT:   1 not protectable: naked
// CHECK-NEXT:       bare
// CHECK-NEXT:   1 built without the flag
// CHECK-NEXT:       forgotten
// CHECK:      xom: not used
// CHECK:      PASS: 0 faults, 0 unmet, 0 unproved
// CHECK-NEXT: status 0

// RUN: %verify --require=shadowstack whole
// RUN: %verify --require=shadowstack --ignore='forgot*' mixed
// RUN: %status %verify --require=shadowstack,xom mixed \
// RUN:   | FileCheck %s --check-prefix=UNMET
// UNMET:      unmet: shadowstack is required, but forgotten was built without
// UNMET-NEXT: unmet: xom is required, but no function has it
// UNMET-NEXT: FAIL: 0 faults, 2 unmet
// UNMET-NEXT: status 1

// No part of any runtime counts as the program's.
// RUN: %clang_splitstack %isolate -fsanitize=hide-code-pointers,oscar \
// RUN:   -fsanitize-diversify-seed=1 %s -o all
// RUN: %verify --require=splitstack,xom,diversify all
// RUN: %clang_shadowstack %traditional -fsanitize=freeguard %s -o all
// RUN: %verify --require=shadowstack all

// RUN: strip mixed -o stripped
// RUN: not %verify --require=shadowstack stripped \
// RUN:   | FileCheck %s --check-prefix=STRIPPED
// STRIPPED:      1 opted out: by a macro
// STRIPPED-NEXT:     function at 0x
// STRIPPED:      unmet: shadowstack is required, but function at 0x

// RUN: llvm-strip mixed -o stripped
// RUN: %status %verify --require=shadowstack stripped \
// RUN:   | FileCheck %s --check-prefix=NONE
// NONE: There are no function records.
// NONE: status 1

// RUN: %altered whole main jne
// RUN: %verify --ignore=main whole.altered | FileCheck %s --check-prefix=IGNORE
// IGNORE: ignored: shadowstack: main: the return address is not checked

// RUN: not %verify --json whole.altered > report.json
// RUN: %python -m json.tool --compact report.json \
// RUN:   | FileCheck %s --check-prefix=JSON
// JSON:      "faults":[{"address":[[#]],"function":"main","instruction":"retq",
// JSON-SAME: "opted_out":[{"address":[[#]],"detail":"by a macro",
// JSON-SAME: "passes":false

#ifdef PLAIN
int forgotten(void) { return 1; }
#else
#include <backstop/backstop.h>
#include <stdio.h>

int leaf(int A) { return A + 1; }

void spins(void) {
  for (;;)
    continue;
}

BACKSTOP_NO_SHADOWSTACK int excluded(void) { return puts("") + 1; }

__attribute__((naked)) void bare(void) { __asm__("ret"); }

int main(void) { return puts("") < 0; }
#endif
