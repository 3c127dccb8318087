; No instruction can name both %ah and r14, so a store of %ah runs on the data
; stack. After copy propagation, such a store has the ordinary opcode.
; DEFINE: %{llc} = %llc -backstop-splitstack=abort -mtriple=x86_64-linux-gnu
; RUN: %{llc} %s -o - | FileCheck %s
; RUN: %{llc} %s -stop-before=funclet-layout -o %t.mir
; RUN: grep MOV8mr_NOREX %t.mir
; RUN: sed -i s/MOV8mr_NOREX/MOV8mr/ %t.mir
; RUN: %{llc} -start-before=funclet-layout %t.mir -o - | FileCheck %s
; RUN: %{llc} -start-before=funclet-layout %t.mir -filetype=obj -o %t.o

; CHECK:      movb %ah, {{-?[0-9]+}}(%rsp)
define void @secondByte(i32 %word) nounwind {
  %slot = alloca i8
  %shifted = lshr i32 %word, 8
  %byte = trunc i32 %shifted to i8
  store volatile i8 %byte, ptr %slot
  ret void
}
