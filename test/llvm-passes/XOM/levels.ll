; One function at each of the paper's levels, and in the two-sided form.
; DEFINE: %{llc} = %llc -backstop-xom=abort -mtriple=x86_64-linux-gnu -pass-remarks=xom < %s 2>&1
; RUN: %{llc} -backstop-xom-opt=0 | FileCheck %s --check-prefixes=CHECK,O0
; RUN: %{llc} -backstop-xom-opt=1 | FileCheck %s --check-prefixes=CHECK,O1
; RUN: %{llc} -backstop-xom-opt=2 | FileCheck %s --check-prefixes=CHECK,O2
; RUN: %{llc} | FileCheck %s --check-prefixes=CHECK,O3
; RUN: %{llc} -backstop-xom-two-sided | FileCheck %s --check-prefixes=CHECK,TWO
; RUN: %{llc} -backstop-xom-enforce=pkeys | FileCheck %s --check-prefix=KEYS --implicit-check-not=xom_bound

; O0: protected 'pick': 3 reads, 3 checks, 3 computed addresses, 3 flag saves
; O1: protected 'pick': 3 reads, 3 checks, 3 computed addresses, 1 flag saves
; O2: protected 'pick': 3 reads, 3 checks, 0 computed addresses, 1 flag saves
; O3: protected 'pick': 3 reads, 2 checks, 0 computed addresses, 0 flag saves
; KEYS: protected 'pick': by protection keys

; CHECK-LABEL: pick:
; O0: pushfq
; O0-NEXT: .cfi_adjust_cfa_offset 8
; O0-NEXT: leaq 8(%rdi), %r10
; O0-NEXT: cmpq __backstop_xom_bound@GOTPCREL(%rip), %r10
; O0-NEXT: jl
; O0: popfq
; O0-NEXT: .cfi_adjust_cfa_offset -8
; O0-NEXT: movq 8(%rdi),

; O1-NOT: pushfq
; O1: leaq 8(%rdi), %r10

; O2-NOT: lea
; O2: cmpq __backstop_xom_bound@GOTPCREL(%rip), %rdi
; O2: cmpq __backstop_xom_bound@GOTPCREL(%rip), %rdi

; O3: movq __backstop_xom_bound@GOTPCREL(%rip), %r11
; O3-NEXT: cmpq %r11, %rdi
; O3-NEXT: jl [[SLOW:.*]]
; O3-NEXT: {{^}}[[BACK:.*]]:
; O3-NEXT: movq 8(%rdi),
; O3-NEXT: cmpq %r11, %rsi
; O3: cmpq 16(%rdi),
; O3-NEXT: cmov{{.*}} (%rsi),
; O3: [[SLOW]]:
; O3-NEXT: leaq 8(%rdi), %r10
; O3-NEXT: callq __backstop_xom_check_abort
; O3-NEXT: jmp [[BACK]]

; TWO: movq __backstop_xom_size(%rip), %r11
; TWO-NEXT: movq %rdi, %r10
; TWO-NEXT: subq __backstop_xom_start@GOTPCREL(%rip), %r10
; TWO-NEXT: cmpq %r11, %r10
; TWO-NEXT: jb
define i64 @pick(ptr %p, ptr %q) uwtable {
  %first = getelementptr i64, ptr %p, i64 1
  %second = getelementptr i64, ptr %p, i64 2
  %a = load i64, ptr %first
  %b = load i64, ptr %second
  %c = load i64, ptr %q
  %less = icmp slt i64 %a, %b
  %result = select i1 %less, i64 %c, i64 %a, !unpredictable !{}
  ret i64 %result
}
