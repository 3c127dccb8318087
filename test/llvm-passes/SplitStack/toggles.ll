; How many toggles each flavour needs, and where the fewest go.
; DEFINE: %{llc} = %llc -backstop-splitstack=abort -mtriple=x86_64-linux-gnu -pass-remarks=splitstack %s
; RUN: %{llc} -o %t.s 2>&1 | FileCheck %s --check-prefix=FEWEST
; RUN: FileCheck %s < %t.s
; RUN: %{llc} -backstop-splitstack-toggles=placed -o /dev/null 2>&1 | FileCheck %s --check-prefix=PLACED
; RUN: %{llc} -backstop-splitstack-toggles=conservative -o /dev/null 2>&1 | FileCheck %s --check-prefix=ALL

declare void @callee()

; FEWEST: 'noData': 0 toggles
; PLACED: 'noData': 0 toggles
; ALL: 'noData': 2 toggles
define i32 @noData() nounwind {
  ret i32 1
}

; FEWEST: 'callsInLoop': 0 toggles
; PLACED: 'callsInLoop': 4 toggles
; ALL: 'callsInLoop': 4 toggles
define void @callsInLoop(i32 %n) nounwind {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  call void @callee()
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; The toggles leave the loop, and the rare call in it gets its own.
; FEWEST: 'assemblyInLoop': 4 toggles
; CHECK-LABEL: {{^}}assemblyInLoop:
; CHECK: xchgq
; CHECK: # %loop
; CHECK-NOT: xchgq
; CHECK: pause
; CHECK-NOT: xchgq
; CHECK: # %rare
; CHECK: xchgq
; CHECK: callq callee.split
; CHECK: xchgq
define void @assemblyInLoop(i32 %n, ptr %flag) nounwind {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %latch]
  call void asm sideeffect "pause", ""()
  %set = load volatile i1, ptr %flag
  br i1 %set, label %rare, label %latch, !prof !{!"branch_weights", i32 1, i32 1000}
rare:
  call void @callee()
  br label %latch
latch:
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret void
}
