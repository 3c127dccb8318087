; C can pass a static chain, in %r10, but only IR can receive one.
target triple = "x86_64-pc-linux-gnu"

; Adds its arguments to the variable that the chain points to. If %attack is not
; null, it becomes the return address.
define i64 @nested(ptr nest %chain, ptr %attack, i64 %a, i64 %b, i64 %c, i64 %d,
                   i64 %e) noinline uwtable {
  %old = load i64, ptr %chain
  %1 = add i64 %old, %a
  %2 = add i64 %1, %b
  %3 = add i64 %2, %c
  %4 = add i64 %3, %d
  %new = add i64 %4, %e
  %slot = call ptr @llvm.addressofreturnaddress.p0()
  %harmless = icmp eq ptr %attack, null
  %target = select i1 %harmless, ptr %chain, ptr %slot
  store volatile ptr %attack, ptr %target
  store i64 %new, ptr %chain
  ret i64 %new
}

; The chain is live across the save, a call and the check.
define i64 @forwards(ptr nest %chain, ptr %attack, i64 %a, i64 %b, i64 %c,
                     i64 %d, i64 %e) uwtable {
  call i32 @getpid()
  %result = musttail call i64 @nested(ptr nest %chain, ptr %attack, i64 %a,
                                      i64 %b, i64 %c, i64 %d, i64 %e)
  ret i64 %result
}

declare i32 @getpid()

!llvm.module.flags = !{!0}
!0 = !{i32 8, !"PIC Level", i32 2}
