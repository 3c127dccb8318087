; The exact code of each kind of function, and of each response.
; RUN: %llc -backstop-shadowstack=abort < %s | FileCheck %s --check-prefixes=CHECK,ABORT
; RUN: %llc -backstop-shadowstack=trap < %s | FileCheck %s --check-prefixes=CHECK,TRAP
; RUN: %llc -backstop-shadowstack=recover < %s | FileCheck %s --check-prefixes=CHECK,RECOVER

; A module that asks for nothing is compiled as without the plugin.
; RUN: %llc < %s > %t.loaded.s
; RUN: llc < %s > %t.plain.s
; RUN: diff %t.plain.s %t.loaded.s

target triple = "x86_64-unknown-linux-gnu"

declare dso_local void @opaque()

; CHECK-LABEL: non_leaf:
; CHECK:        movq (%rsp), %r10
; CHECK-NEXT:   movq %rsp, %r11
; CHECK-NEXT:   shrq %r11
; CHECK-NEXT:   movq %r10, %gs:(%r11)
; CHECK-NEXT:   pushq %rax
; CHECK-NEXT:   callq opaque
; CHECK-NEXT:   popq %rax
; CHECK-NEXT:   movq %rsp, %r11
; CHECK-NEXT:   shrq %r11
; CHECK-NEXT:   movq %gs:(%r11), %r11
; CHECK-NEXT:   cmpq %r11, (%rsp)
; CHECK-NEXT:   jne [[FAIL:.LBB[0-9_]+]]
; CHECK-NEXT: {{^}}{{[#.]}}
; CHECK-NEXT:   retq
; CHECK-NEXT: [[FAIL]]:
; ABORT-NEXT:   callq __backstop_shadowstack_abort_r11
; TRAP-NEXT:    ud2
; RECOVER-NEXT: callq __backstop_shadowstack_recover_r11
; RECOVER-NEXT: jmp .LBB
define void @non_leaf() nounwind {
  call void @opaque()
  ret void
}

; CHECK-LABEL: leaf:
; CHECK:        movq (%rsp), %r11
; CHECK-NEXT:   movl $1, (%rdi)
; CHECK-NEXT:   cmpq %r11, (%rsp)
; CHECK-NEXT:   jne
define void @leaf(ptr %p) nounwind {
  store i32 1, ptr %p
  ret void
}

; CHECK-LABEL: tail_call:
; CHECK:        cmpq %r11, (%rsp)
; CHECK-NEXT:   jne
; CHECK-NEXT: {{^}}{{[#.]}}
; CHECK-NEXT:   jmpq *%rsi # TAILCALL
define void @tail_call(ptr %p, ptr %f) nounwind {
  store i32 1, ptr %p
  tail call void %f()
  ret void
}

; The check would destroy the flags of "jne opaque".
; CHECK-LABEL: conditional_tail_call:
; CHECK:        testl %esi, %esi
; CHECK-NEXT:   jne [[CALL:.LBB[0-9_]+]]
; CHECK-NEXT: # %bb
; CHECK-NEXT:   cmpq %r11, (%rsp)
; CHECK:      [[CALL]]:
; CHECK-NEXT:   cmpq %r11, (%rsp)
; CHECK-NEXT:   jne
; CHECK-NEXT: {{^}}{{[#.]}}
; CHECK-NEXT:   jmp opaque # TAILCALL
define void @conditional_tail_call(ptr %p, i32 %n) nounwind optsize {
  store i32 1, ptr %p
  %zero = icmp eq i32 %n, 0
  br i1 %zero, label %done, label %call
call:
  tail call void @opaque()
  ret void
done:
  ret void
}

; r10 holds the static chain.
; CHECK-LABEL: static_chain:
; CHECK:        movq (%rsp), %r9
define ptr @static_chain(ptr nest %chain) nounwind {
  call void @opaque()
  ret ptr %chain
}

; CHECK-LABEL: no_free_register:
; CHECK:        movq %r11, -16(%rsp)
; CHECK-NEXT:   movq %r10, -24(%rsp)
; CHECK:        movq %r10, %gs:(%r11)
; CHECK-NEXT:   movq -16(%rsp), %r11
; CHECK-NEXT:   movq -24(%rsp), %r10
; CHECK:        movq %r11, -16(%rsp)
; CHECK:        jne
; CHECK-NEXT: {{^}}{{[#.]}}
; CHECK-NEXT:   movq -16(%rsp), %r11
; CHECK-NEXT:   retq
define void @no_free_register(ptr %p) nounwind "no_caller_saved_registers" {
  store i32 1, ptr %p
  ret void
}

; The module names the runtime, so that it cannot link without it.
; CHECK: .section .init_array.1,"awG"
; CHECK: .quad __backstop_shadowstack_init_executable_v1
