; The frame goes through r14, and calls to the split entries.
; RUN: %llc -backstop-splitstack=abort -mtriple=x86_64-linux-gnu -relocation-model=pic %s -o - | \
; RUN:   FileCheck %s --implicit-check-not=xchg

declare i64 @elsewhere(i64)

; CHECK-LABEL: {{^}}leaf:
; CHECK: testb $1, %spl
; CHECK-NEXT: je [[NATIVE:.LBB[0-9_]+]]
; CHECK-NEXT: [[BODY:.Ltmp[0-9]+]]:
; CHECK-NOT: %r14,
; CHECK: leaq 1(%rdi), %rax
; CHECK-NEXT: retq
; CHECK-NEXT: [[NATIVE]]:
; CHECK-NEXT: leaq [[BODY]](%rip), %r11
; CHECK-NEXT: jmp __backstop_splitstack_enter
define dso_local i64 @leaf(i64 %x) nounwind {
  %sum = add i64 %x, 1
  ret i64 %sum
}

; No address was pushed, so the seventh argument is at r14 itself.
; CHECK-LABEL: {{^}}seventh:
; CHECK-NOT: __backstop_splitstack_enter
; CHECK: movq (%r14), %rax
; CHECK-NEXT: retq
define internal i64 @seventh(i64, i64, i64, i64, i64, i64, i64 %x) nounwind {
  ret i64 %x
}

; CHECK-LABEL: {{^}}calls:
; CHECK: movq %rbx, -16(%r14)
; CHECK-NEXT: leaq -16(%r14), %r14
; CHECK: callq leaf.split
; CHECK: callq elsewhere.split
; CHECK: movq %rbx, %r11
; CHECK-NEXT: cmpq __backstop_splitstack_code_start@GOTPCREL(%rip), %r11
; CHECK: cmpq __backstop_splitstack_code_end@GOTPCREL(%rip), %r11
; CHECK: movq %r11, %r10
; CHECK: callq *%r10
; CHECK-NEXT: movq (%r14), %rbx
; CHECK-NEXT: leaq 16(%r14), %r14
; CHECK-NEXT: retq
; CHECK: leaq __backstop_splitstack_call_pointer(%rip), %r10
define i64 @calls(ptr %target) nounwind {
  %a = call i64 @leaf(i64 1)
  %b = call i64 @elsewhere(i64 %a)
  %c = call i64 %target(i64 %b)
  ret i64 %c
}

; CHECK-LABEL: {{^}}elsewhere.split:
; CHECK: movq elsewhere@GOTPCREL(%rip), %r11
; CHECK-NEXT: jmp __backstop_splitstack_call

; Only a function that cannot be interposed has a split symbol.
; CHECK: .globl leaf.split
; CHECK-NOT: calls.split
