// Objects with different options call each other, directly, through pointers and
// by tail calls. Each keeps its own protection, also through LTO.
//
// DEFINE: %{o} = -fsanitize-shadowstack
// DEFINE: %{flags} = -O2 -fPIC
// DEFINE: %{part} = %clang_shadowstack %{flags} -c %s
// DEFINE: %{build} = %{part} -DSELF=0 -DNEXT=1 -o %t.0.o && \
// DEFINE:   %{part} -DSELF=1 -DNEXT=2 %traditional %{o}-save=call-site -o %t.1.o && \
// DEFINE:   %{part} -DSELF=2 -DNEXT=3 %{o}-save=call-site %{o}-return=jump -o %t.2.o && \
// DEFINE:   %{part} -DSELF=3 -DNEXT=4 %{o}-zero -o %t.3.o && \
// DEFINE:   %{part} -DSELF=4 -DNEXT=5 %traditional %{o}-return=jump -o %t.4.o && \
// DEFINE:   %{part} -DSELF=5 -DNEXT=6 %{o}-epilogue=overwrite %{o}-save=call-site -o %t.5.o && \
// DEFINE:   %clang_plain -O2 -fPIC -c %s -DSELF=6 -DNEXT=0 -o %t.6.o
// DEFINE: %{all} = %t.0.o %t.1.o %t.2.o %t.3.o %t.4.o %t.5.o %t.6.o
// DEFINE: %{caught} = env BACKSTOP_OPTIONS=symbolize=0 not --crash %t
// DEFINE: %{check} = %t 7 | FileCheck %s --check-prefix=WORKS && \
// DEFINE:   %{caught} 0 2>&1 | FileCheck %s && %{caught} 1 2>&1 | FileCheck %s && \
// DEFINE:   %{caught} 2 2>&1 | FileCheck %s && %{caught} 3 2>&1 | FileCheck %s && \
// DEFINE:   %{caught} 4 2>&1 | FileCheck %s && \
// DEFINE:   %t 5 | FileCheck %s --check-prefix=WORKS && \
// DEFINE:   %t 6 | FileCheck %s --check-prefix=CONTROL
//
// RUN: %{build}
// RUN: %clang_shadowstack %{all} -o %t && %{check}
// RUN: %clang_shadowstack %traditional %{all} -static -o %t && %{check}
// RUN: %clang_shadowstack -shared %t.2.o %t.3.o %t.4.o %t.5.o -Wl,-z,lazy -o %t.so
// RUN: %clang_shadowstack %t.0.o %t.1.o %t.6.o %t.so -o %t && %{check}
// REDEFINE: %{flags} = -O2 -flto
// RUN: %{build} && %clang_shadowstack -flto -fuse-ld=lld %{all} -o %t && %{check}
// REDEFINE: %{flags} = -O2 -flto=thin -fcf-protection
// RUN: %{build} && %clang_shadowstack -flto=thin -fuse-ld=lld %{all} -o %t && %{check}
//
// CHECK: ERROR: Backstop: return-address-mismatch
// WORKS: 66
// CONTROL: HIJACKED

#include "hijack.h"

#include <stdio.h>
#include <stdlib.h>

#ifndef SELF
#define SELF 0
#define NEXT 1
#endif
#define JOIN(A, B) A##B
#define PART(Number) JOIN(part, Number)

long PART(NEXT)(long Depth, long Victim);

__attribute__((noinline)) long PART(SELF)(long Depth, long Victim) {
  long (*volatile Next)(long, long) = PART(NEXT);
  if (Victim == SELF && Depth < 7)
    OVERWRITE_RETURN_ADDRESS();
  if (!Depth)
    return 0;
  if (Depth % 3 == 0)
    return PART(NEXT)(Depth - 1, Victim);
  return 1 + (Depth % 3 == 1 ? PART(NEXT)(Depth - 1, Victim)
                             : Next(Depth - 1, Victim));
}

#if SELF == 0
int main(int Argc, char **Argv) {
  printf("%ld\n", part0(99, strtol(Argv[Argc - 1], NULL, 10)));
  return 0;
}
#endif
