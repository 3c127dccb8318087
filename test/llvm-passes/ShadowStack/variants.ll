; What each option changes, and that the record and a remark say where it cannot.
;
; DEFINE: %{llc} = %llc -backstop-shadowstack=abort %s -o -
; DEFINE: %{o} = -backstop-shadowstack
; RUN: %{llc} %{o}-epilogue=overwrite | FileCheck %s --check-prefixes=CHECK,OVERWRITE,ELIDED
; RUN: %{llc} %{o}-zero | FileCheck %s --check-prefixes=CHECK,ZERO,ELIDED
; RUN: %{llc} %{o}-return=jump | FileCheck %s --check-prefixes=CHECK,JUMP,KEPT
; RUN: %{llc} %{o}-save=call-site | FileCheck %s --check-prefixes=CHECK,SITE,KEPT
; RUN: %{llc} %{o}-layout=traditional | FileCheck %s --check-prefixes=CHECK,COMPACT,ELIDED
; RUN: %{llc} %{o}-layout=traditional %{o}-save=call-site %{o}-return=jump \
; RUN:   | FileCheck %s --check-prefixes=CHECK,ALL
; RUN: %{llc} -mattr=+bmi2 | FileCheck %s --check-prefixes=CHECK,BMI2,ELIDED
; RUN: %{llc} %{o}-save=call-site -pass-remarks-missed=shadowstack 2>&1 >%t \
; RUN:   | FileCheck %s --check-prefix=REMARK --implicit-check-not=remark

target triple = "x86_64-unknown-linux-gnu"

declare void @unknown()

; CHECK-LABEL: caller:
; BMI2:           rorxq $1, %rsp, [[SLOT:%r..]]
; BMI2-NEXT:      movq {{.*}}, %gs:([[SLOT]])
; SITE:           movq (%rsp), %r10
; SITE-NEXT:      .Lcaller$linked:
; SITE-NOT:       (%rsp)
; SITE:           movq %r10, %gs:
; SITE:           movq unknown@GOTPCREL(%rip), %r11
; SITE:           cmoveq %r10, %r11
; SITE-NEXT:      leaq [[BACK:.L.*]](%rip), %r10
; SITE-NEXT:      callq *%r11
; SITE-NEXT:      [[BACK]]:
; OVERWRITE:      movq %gs:(%r11), %r11
; OVERWRITE-NEXT: movq %r11, (%rsp)
; OVERWRITE-NEXT: retq
; ZERO:           movq %gs:([[SLOT:%r..]]), %r11
; ZERO-NEXT:      movq $0, %gs:([[SLOT]])
; ZERO-NEXT:      cmpq %r11, (%rsp)
; JUMP:           cmpq %r11, (%rsp)
; JUMP:           leaq 8(%rsp), %rsp
; JUMP:           jmpq *%r11
; COMPACT:        addq $16, %fs:(%r10)
; COMPACT:        callq unknown
; COMPACT:        addq $-16, %fs:(%r10)
; COMPACT:        cmpq %r11, (%rsp)
define void @caller() {
  call void @unknown()
  ret void
}

; The target stays off the stack, and gets the verified address.
; CHECK-LABEL: forwarder:
; ALL:          movq unknown@GOTPCREL(%rip), %r11
; ALL:          movq unknown@GOTPCREL(%rip), [[TARGET:%r.*]]
; ALL-NOT:      -{{[0-9]+}}(%rsp)
; ALL:          movq %r11, %r10
; ALL-NEXT:     jmpq *[[TARGET]]
define void @forwarder() {
  call void @unknown()
  tail call void @unknown()
  ret void
}

; CHECK-LABEL: small:
; COMPACT-NOT:  %fs:
; COMPACT:      callq __backstop_shadowstack_push
; COMPACT-NOT:  %fs:
; COMPACT:      callq __backstop_shadowstack_pop
define void @small() optsize {
  call void @unknown()
  ret void
}

; Another thread can overwrite the address of a function that writes nothing.
; CHECK-LABEL: harmless:
; ELIDED-NOT:   (%rsp)
; ELIDED:       retq
; KEPT:         cmpq %r1{{[01]}}, (%rsp)
define i32 @harmless(i32 %x) {
  ret i32 %x
}

; The chain takes r10. Bit 6 of the record's flags stays clear.
; CHECK-LABEL: chained:
; SITE-NOT:     $linked
; SITE:         .gnu.build.attributes_backstop.functions
; SITE-COUNT-3: .byte
; SITE-NEXT:    .byte 0
; REMARK:       remark: {{.*}} race left open in 'chained': {{.*}} save=call-site
define ptr @chained(ptr nest %chain) {
  ret ptr %chain
}
