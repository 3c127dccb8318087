; Only the paths that run unknown code use the shadow.
; RUN: %llc -backstop-shadowstack=abort < %s | FileCheck %s

target triple = "x86_64-unknown-linux-gnu"

declare dso_local i32 @opaque()
declare i32 @__gxx_personality_v0(...)

; CHECK-LABEL: early_return:
; CHECK-NOT:    %rsp
; CHECK:        jne [[SLOW:.LBB[0-9_]+]]
; CHECK-NOT:    %rsp
; CHECK:        retq
; CHECK:      [[SLOW]]:
; CHECK:        movq %r10, %gs:(%r11)
; CHECK:        callq opaque
; CHECK:        movq %gs:(%r11), %r11
define i32 @early_return(i1 zeroext %slow) nounwind {
  br i1 %slow, label %call, label %fast, !prof !0
fast:
  ret i32 0
call:
  %a = call i32 @opaque()
  %b = add i32 %a, 1
  ret i32 %b
}

; The register is saved before the call and reloaded after it.
; CHECK-LABEL: rejoins:
; CHECK:        movq (%rsp), %r11
; CHECK-NOT:    %gs
; CHECK:        cmpq %r11, (%rsp)
; CHECK:        movq %rsp, %r10
; CHECK-NEXT:   shrq %r10
; CHECK-NEXT:   movq %r11, %gs:(%r10)
; CHECK:        callq opaque
; CHECK:        movq %rsp, %r11
; CHECK-NEXT:   shrq %r11
; CHECK-NEXT:   movq %gs:(%r11), %r11
; CHECK-NEXT:   jmp
define void @rejoins(ptr %p, i1 zeroext %slow) nounwind {
  store volatile i32 0, ptr %p
  br i1 %slow, label %call, label %join, !prof !0
call:
  call i32 @opaque()
  br label %join
join:
  store volatile i32 1, ptr %p
  store volatile i32 2, ptr %p
  store volatile i32 3, ptr %p
  ret void
}

; Between two slow paths the copy goes back to the register.
; CHECK-LABEL: two_slow_paths:
; CHECK-NOT:    %gs
; CHECK:        retq
; CHECK-COUNT-2: movq %r11, %gs:
define void @two_slow_paths(ptr %p) nounwind {
  %a = load volatile i1, ptr %p
  br i1 %a, label %first, label %middle, !prof !0
first:
  call i32 @opaque()
  br label %middle
middle:
  store volatile i32 1, ptr %p
  store volatile i32 2, ptr %p
  store volatile i32 3, ptr %p
  %b = load volatile i1, ptr %p
  br i1 %b, label %second, label %done, !prof !0
second:
  call i32 @opaque()
  br label %done
done:
  store volatile i32 4, ptr %p
  store volatile i32 5, ptr %p
  store volatile i32 6, ptr %p
  ret void
}

; With many ways from harmless code to a store, the copy is taken once.
; CHECK-LABEL: many_stores:
; CHECK:        movq (%rsp), %r11
; CHECK-NOT:    movq (%rsp)
; CHECK:      .Lfunc_end
define i32 @many_stores(ptr %p, i32 %n) nounwind {
  switch i32 %n, label %none [ i32 0, label %a  i32 1, label %b  i32 2, label %c
                               i32 3, label %d  i32 4, label %e ]
a:
  store volatile i32 0, ptr %p
  br label %b
b:
  store volatile i32 1, ptr %p
  br label %c
c:
  store volatile i32 2, ptr %p
  br label %d
d:
  store volatile i32 3, ptr %p
  br label %e
e:
  store volatile i32 4, ptr %p
  ret i32 1
none:
  ret i32 0
}

; A frequent call in a loop is saved for once, outside the loop.
; CHECK-LABEL: call_in_loop:
; CHECK:        movq {{%r[0-9]+}}, %gs:
; CHECK:        Loop
; CHECK-NOT:    movq {{%r[0-9]+}}, %gs:
; CHECK:      .Lfunc_end
define void @call_in_loop(ptr %p) nounwind {
entry:
  br label %loop
loop:
  %v = load volatile i32, ptr %p
  %slow = icmp eq i32 %v, 7
  br i1 %slow, label %call, label %next
call:
  call i32 @opaque()
  br label %next
next:
  %again = load volatile i1, ptr %p
  br i1 %again, label %loop, label %done
done:
  ret void
}

; A call that cannot return still needs a save if it can throw to a handler.
; CHECK-LABEL: throws_to_itself:
; CHECK:        movq %r10, %gs:(%r11)
; CHECK:        callq opaque
; CHECK:        movq %gs:(%r11), %r11
define void @throws_to_itself() personality ptr @__gxx_personality_v0 {
  invoke i32 @opaque() to label %never unwind label %caught
never:
  unreachable
caught:
  landingpad { ptr, i32 } catch ptr null
  ret void
}

; The callee is compiled first, and the caller avoids its register.
; CHECK-LABEL: local_leaf:
; CHECK:        movq (%rsp), %r11
; CHECK-LABEL: calls_local_leaf:
; CHECK:        movq (%rsp), %r10
; CHECK-NOT:    %gs
; CHECK:        cmpq %r10, (%rsp)
define void @calls_local_leaf(ptr %p) nounwind {
  call void @local_leaf(ptr %p)
  ret void
}

define internal void @local_leaf(ptr %p) nounwind {
  store i32 1, ptr %p
  ret void
}

!0 = !{!"branch_weights", i32 1, i32 1000}
