; The exact code for a kernel. It names no symbol of the runtime, no segment and
; no address below rsp.
; DEFINE: %{llc} = %llc -code-model=kernel -relocation-model=static -backstop-environment=kernel
; DEFINE: %{check} = FileCheck %s --implicit-check-not=__backstop_ --implicit-check-not=init_array \
; DEFINE:   --implicit-check-not=GOT --implicit-check-not=%gs --implicit-check-not='-{{[0-9]+}}(%rsp)'
; RUN: %{llc} -backstop-shadowstack=abort < %s | %{check} --check-prefixes=CHECK,ABORT
; RUN: %{llc} -backstop-shadowstack=trap < %s | %{check} --check-prefixes=CHECK,TRAP
; RUN: %{llc} -backstop-shadowstack=abort -backstop-shadowstack-elide=0 < %s | FileCheck %s --check-prefix=ALWAYS
; RUN: %{llc} -backstop-shadowstack=abort -O0 -filetype=obj < %s -o %t.o

; RUN: not %{llc} -backstop-shadowstack=recover < %s 2>&1 | FileCheck %s --check-prefix=VARIANT
; RUN: not %{llc} -backstop-shadowstack=abort -backstop-shadowstack-layout=traditional < %s 2>&1 | \
; RUN:   FileCheck %s --check-prefix=VARIANT
; VARIANT: cannot protect 'non_leaf': kernel code has only the default form of the shadow stack

target triple = "x86_64-unknown-linux-gnu"

declare dso_local void @opaque()

; CHECK-LABEL: non_leaf:
; CHECK:        movq (%rsp), %r11
; CHECK-NEXT:   movq %r11, 20480(%rsp)
; CHECK-NEXT:   callq opaque
; CHECK-NEXT:   movq 20480(%rsp), %r11
; CHECK-NEXT:   cmpq %r11, (%rsp)
; CHECK-NEXT:   jne [[FAIL:.LBB[0-9_]+]]
; CHECK:        retq
; CHECK-NEXT: [[FAIL]]:
; ABORT-NEXT:   ud1q (%rsp), %r11
; TRAP-NEXT:    ud2
define void @non_leaf() #0 {
  call void @opaque()
  ret void
}

; A tracer may replace the return address, so its hook comes before the save.
; CHECK-LABEL: mitigated:
; CHECK:        endbr64
; CHECK:        callq __fentry__
; CHECK-NEXT:   movq (%rsp), %r11
; CHECK-NEXT:   movq %r11, 20480(%rsp)
; CHECK:        callq __x86_indirect_thunk_r11
; CHECK-NEXT:   movq 20480(%rsp), %r11
; CHECK-NEXT:   cmpq %r11, (%rsp)
; CHECK-NEXT:   jne
; CHECK:        jmp __x86_return_thunk
define void @mitigated(ptr %f) #1 {
  call void %f() [ "kcfi"(i32 1234) ]
  ret void
}

; The hook does not cost a leaf its elision or its register.
; CHECK-LABEL: traced_pure:
; CHECK:        callq __fentry__
; CHECK-NEXT:   movl %edi, %eax
; CHECK-NEXT:   jmp __x86_return_thunk
; ALWAYS-LABEL: traced_pure:
; ALWAYS:       movq %r11, 20480(%rsp)
define i32 @traced_pure(i32 %x) #1 {
  ret i32 %x
}

; CHECK-LABEL: traced_store:
; CHECK:        callq __fentry__
; CHECK-NEXT:   movq (%rsp), %r11
; CHECK-NEXT:   movq %rsi, (%rdi)
; CHECK-NEXT:   cmpq %r11, (%rsp)
; ABORT:        ud1q (%rsp), %r11
define void @traced_store(ptr %p, i64 %x) #1 {
  store i64 %x, ptr %p
  ret void
}

; Only a register that the kCFI check overwrites is free at this tail call.
; CHECK-LABEL: crowded_tail_call:
; CHECK:        movq 20480(%rsp), %r10
; CHECK-NEXT:   cmpq %r10, (%rsp)
; CHECK-NEXT:   jne
; CHECK:        movl ${{[0-9]+}}, %r10d
; CHECK:        jmp __x86_indirect_thunk_r11
; ABORT:        ud1q (%rsp), %r10
define void @crowded_tail_call(ptr %f) #1 {
  call void @opaque()
  tail call void (i64, ...) %f(i64 1, i64 2, i64 3, i64 4, i64 5, i64 6) [ "kcfi"(i32 1234) ]
  ret void
}

define internal void @harmless() #0 {
  ret void
}

; A kernel can patch any callee, so none is relied on.
; CHECK-LABEL: calls_harmless:
; CHECK:        movq %r11, 20480(%rsp)
; CHECK-NEXT:   callq harmless
define void @calls_harmless() #0 {
  call void @harmless()
  ret void
}

; CHECK-LABEL: in_noinstr:
; CHECK-NOT:    %rsp
; CHECK:        retq
define void @in_noinstr() #0 section ".noinstr.text" {
  call void @opaque()
  ret void
}

; CHECK-LABEL: in_cpuidle:
; CHECK-NOT:    %rsp
; CHECK:        retq
define void @in_cpuidle() #0 section ".cpuidle.text" {
  call void @opaque()
  ret void
}

; CHECK-LABEL: in_init:
; CHECK:        movq %r11, 20480(%rsp)
define void @in_init() #0 section ".init.text" {
  call void @opaque()
  ret void
}

attributes #0 = { noinline noredzone nounwind nocf_check }
attributes #1 = { noredzone nounwind fn_ret_thunk_extern "fentry-call"="true"
  "patchable-function-entry"="0" "patchable-function-prefix"="11"
  "target-features"="+retpoline-external-thunk,+retpoline-indirect-branches,+retpoline-indirect-calls" }

!llvm.module.flags = !{!0, !1, !2}
!0 = !{i32 1, !"override-stack-alignment", i32 8}
!1 = !{i32 8, !"cf-protection-branch", i32 1}
!2 = !{i32 4, !"kcfi", i32 1}
