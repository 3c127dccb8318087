; What cannot be protected is an error or a remark.
; RUN: split-file %s %t
; RUN: not %llc -backstop-shadowstack=abort -mtriple=x86_64-linux-gnu < %t/errors.ll 2>&1 \
; RUN:   | FileCheck %s --check-prefix=ERRORS
; RUN: not %llc -backstop-shadowstack=abort -mtriple=i686-linux-gnu < %t/plain.ll 2>&1 \
; RUN:   | FileCheck %s --check-prefix=TARGET
; RUN: not %llc -backstop-shadowstack=abort -mtriple=aarch64-linux-gnu < %t/plain.ll 2>&1 \
; RUN:   | FileCheck %s --check-prefix=TARGET
; RUN: %llc -backstop-shadowstack=abort -mtriple=x86_64-linux-gnu -pass-remarks-missed=shadowstack \
; RUN:   < %t/skipped.ll -o %t/skipped.s 2>&1 | FileCheck %s --check-prefix=SKIPPED
; RUN: not grep __backstop %t/skipped.s

; ERRORS: cannot protect 'segmented': -fsplit-stack
; ERRORS: cannot protect 'grows': a guaranteed tail call moves its return address
; ERRORS-NOT: cannot protect 'same_size'
; ERRORS: 'misspelt' has attribute backstop-shadowstack with the unknown value 'tarp'
; TARGET: cannot protect 'f': the target is not x86-64 Linux
; SKIPPED: no check in 'bare': it is naked
; SKIPPED: no check in 'handler': it is an interrupt handler
; SKIPPED: no check in 'unwinder': it replaces its return address

;--- errors.ll
declare tailcc void @many(i64, i64, i64, i64, i64, i64, i64, i64, i64, i64)

define void @segmented() "split-stack" {
  ret void
}

define tailcc void @grows() {
  tail call tailcc void @many(i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0)
  ret void
}

define tailcc void @same_size() {
  tail call tailcc void @grows()
  ret void
}

define void @misspelt() "backstop-shadowstack"="tarp" {
  ret void
}

;--- plain.ll
define void @f() {
  ret void
}

;--- skipped.ll
define void @bare() naked {
  call void asm sideeffect "ret", ""()
  unreachable
}

define x86_intrcc void @handler(ptr byval(i64) %frame) {
  ret void
}

define void @unwinder(i64 %offset, ptr %target) {
  call void @llvm.eh.return.i64(i64 %offset, ptr %target)
  unreachable
}
