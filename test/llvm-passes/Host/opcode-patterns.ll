; Each pattern of Host/OpcodeFamilies.def matches some opcode of this LLVM.
; RUN: %llc -mtriple=x86_64-linux-gnu -backstop-shadowstack=abort -backstop-print-opcode-patterns %s -o /dev/null 2>&1 | \
; RUN:   FileCheck %s --implicit-check-not='matches 0'

; CHECK: PUSHF64 matches 1{{$}}
; CHECK: LZCNT* matches {{[1-9]}}

define void @f() {
  ret void
}
