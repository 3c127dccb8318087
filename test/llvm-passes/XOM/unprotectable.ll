; What cannot be protected is an error or a remark.
; RUN: split-file %s %t
; DEFINE: %{llc} = %llc -backstop-xom=abort -mtriple=x86_64-linux-gnu
; RUN: not %{llc} -mattr=+amx-tile < %t/errors.ll 2>&1 | FileCheck %s --check-prefix=ERRORS
; RUN: not %{llc} -backstop-environment=freestanding < %t/segment.ll 2>&1 | FileCheck %s --check-prefix=SEGMENT
; RUN: not %llc -backstop-xom=abort -mtriple=aarch64-linux-gnu < %t/segment.ll 2>&1 | FileCheck %s --check-prefix=TARGET
; RUN: %{llc} -pass-remarks-missed=xom < %t/skipped.ll 2>&1 | FileCheck %s --check-prefix=SKIPPED

; ERRORS: cannot protect 'tile': no range check fits the memory accesses of the instruction TILELOADD
; SEGMENT: cannot protect 'f': the base of %gs is not to be had
; TARGET: cannot protect 'f': the target is not x86-64 Linux
; SKIPPED: no range checks in 'bare': it is naked
; SKIPPED: no range checks in 'plain': it has the attribute disable_sanitizer_instrumentation
; SKIPPED: reads may go unchecked in 'byHand': its inline assembly addresses memory without an operand

;--- errors.ll
define void @tile(ptr %p, i64 %stride) {
  call void @llvm.x86.tileloadd64(i8 0, ptr %p, i64 %stride)
  ret void
}

;--- segment.ll
define i8 @f(ptr addrspace(256) %p) {
  %value = load i8, ptr addrspace(256) %p
  ret i8 %value
}

;--- skipped.ll
define void @bare() naked {
  call void asm sideeffect "ret", ""()
  unreachable
}

define void @plain() disable_sanitizer_instrumentation {
  ret void
}

define i64 @byHand(ptr %p) {
  %value = call i64 asm "movq ($1), $0", "=r,r"(ptr %p)
  ret i64 %value
}
