; Library code tests that the stack has slots, at each way in.
; RUN: %llc -backstop-shadowstack=abort -relocation-model=pic < %s | FileCheck %s

target triple = "x86_64-unknown-linux-gnu"

declare void @opaque()

; CHECK-LABEL: exported:
; CHECK:        movq __backstop_mirror_thread(%rip), %r11
; CHECK-NEXT:   movq %fs:(%r11), %r11
; CHECK-NEXT:   addq %rsp, %r11
; CHECK-NEXT:   cmpq $-262144, %r11
; CHECK-NEXT:   jb [[SLOW:.LBB[0-9_]+]]
; CHECK-NEXT: [[BODY:.LBB[0-9_]+]]:
; CHECK-NEXT:   movq (%rsp), %r10
; CHECK:      [[SLOW]]:
; CHECK-NEXT:   callq __backstop_shadowstack_enter_thread
; CHECK-NEXT:   jmp [[BODY]]
define void @exported() nounwind {
  call void @opaque()
  ret void
}

; CHECK-LABEL: leaf:
; CHECK-NOT:    thread
define void @leaf(ptr %p) nounwind {
  store i32 0, ptr %p
  ret void
}

; CHECK-LABEL: sheltered:
; CHECK-NOT:    thread
define internal void @sheltered() nounwind {
  call void @opaque()
  ret void
}

; Needs no check of its own return address, but its target needs the shadow.
; CHECK-LABEL: tail_calls_sheltered:
; CHECK:        mirror_thread
define void @tail_calls_sheltered() nounwind {
  tail call void @sheltered()
  ret void
}

@table = global ptr @callback

; CHECK-LABEL: callback:
; CHECK:        mirror_thread
define internal void @callback() nounwind {
  call void @opaque()
  ret void
}

; CHECK-LABEL: called_by_excluded:
; CHECK:        mirror_thread
define internal void @called_by_excluded() nounwind {
  call void @opaque()
  ret void
}

; CHECK-LABEL: {{^}}excluded:
; CHECK-NOT:    backstop_shadowstack
define void @excluded() nounwind disable_sanitizer_instrumentation {
  call void @called_by_excluded()
  ret void
}

; CHECK-LABEL: unoptimised:
; CHECK:      # %bb.0:
; CHECK-NEXT:   callq __backstop_shadowstack_enter_thread
define void @unoptimised() nounwind noinline optnone {
  call void @opaque()
  ret void
}

; CHECK: .quad __backstop_shadowstack_init_v1

!llvm.module.flags = !{!0}
!0 = !{i32 8, !"PIC Level", i32 2}
