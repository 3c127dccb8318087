; A function is encrypted only if it was prepared for that, even if the code
; that stood in the way is deleted in between.
;
; RUN: %llc -backstop-diversify=abort -backstop-diversify-seed=1 -backstop-diversify-returns=xor \
; RUN:   -pass-remarks-missed=diversify %s -o - 2> %t.remarks | FileCheck %s
; RUN: FileCheck %s --check-prefix=REMARK < %t.remarks

target triple = "x86_64-unknown-linux-gnu"

; CHECK-LABEL: {{^}}usual:
; CHECK-DAG: xorq %r11, %ds:(%rsp)
; CHECK-DAG: __backstop_diversify_decrypt
define ptr @usual() {
  %address = call ptr @llvm.returnaddress(i32 0)
  ret ptr %address
}

; Nothing decrypts this one's result, so its address has to be plain.
; CHECK-LABEL: {{^}}obstacle_is_dead:
; CHECK-NOT: movabsq
; CHECK: .Lfunc_end1:
; REMARK: did not hide the return address of 'obstacle_is_dead'
define ptr @obstacle_is_dead(i64 %size) {
  %address = call ptr @llvm.returnaddress(i32 0)
  ret ptr %address

dead:
  %buffer = alloca i8, i64 %size
  call void asm sideeffect "", "r,~{rbx}"(ptr %buffer)
  ret ptr null
}
