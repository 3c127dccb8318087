; Which functions go without a check, and which only look as if they could.
; RUN: %llc -backstop-shadowstack=abort -relocation-model=pic < %s -o %t.s \
; RUN:   -pass-remarks=shadowstack -pass-remarks-missed=shadowstack 2>&1 | FileCheck %s
; RUN: %llc -backstop-shadowstack=abort -backstop-shadowstack-elide=false < %s -o %t.s \
; RUN:   -pass-remarks=shadowstack -pass-remarks-missed=shadowstack 2>&1 | FileCheck %s --check-prefix=ALL \
; RUN:   --implicit-check-not="no check" --implicit-check-not=register --implicit-check-not=paths
; ALL: protected 'arithmetic': its return address is saved to the shadow stack

target triple = "x86_64-unknown-linux-gnu"

@counter = internal global i32 0
@big = internal global [4096 x i8] zeroinitializer
@per_thread = external thread_local global i32

declare void @opaque()
declare void @abort() noreturn
declare i32 @setjmp(ptr) returns_twice

; CHECK: no check in 'arithmetic': elided, as nothing that it runs
define i32 @arithmetic(ptr %p, i32 %d) {
  %v = load i32, ptr %p
  %q = sdiv i32 %v, %d
  ret i32 %q
}

; CHECK: no check in 'own_local'
define void @own_local() {
  %a = alloca [4 x i64]
  %e = getelementptr i64, ptr %a, i64 3
  store volatile i64 0, ptr %e
  ret void
}

; inbounds is a promise that this program breaks.
; CHECK: protected 'past_own_local'
define void @past_own_local() {
  %a = alloca [4 x i64]
  %e = getelementptr inbounds i64, ptr %a, i64 5
  store volatile i64 0, ptr %e
  ret void
}

; The saved frame pointer decides where the caller stores.
; CHECK: protected 'saved_frame_pointer'
define void @saved_frame_pointer() {
  %frame = call ptr @llvm.frameaddress(i32 0)
  store volatile i64 0, ptr %frame
  ret void
}

; CHECK: protected 'variable_index'
define void @variable_index(i64 %i) {
  %a = alloca [4 x i64]
  %e = getelementptr inbounds i64, ptr %a, i64 %i
  store volatile i64 0, ptr %e
  ret void
}

; CHECK: protected 'dereferenceable'
define void @dereferenceable(ptr noalias dereferenceable(8) %p) {
  store i64 0, ptr %p
  ret void
}

; CHECK: no check in 'small_global'
define internal void @small_global() {
  store i32 1, ptr @counter
  ret void
}

; CHECK: protected 'past_small_global'
define void @past_small_global() {
  store i32 1, ptr getelementptr (i8, ptr @counter, i64 64)
  ret void
}

; CHECK: protected 'global_that_could_be_a_stack'
define void @global_that_could_be_a_stack() {
  store i64 1, ptr getelementptr (i8, ptr @big, i64 4088)
  ret void
}

; CHECK: no check in 'calls_harmless'
define void @calls_harmless() {
  call void @small_global()
  ret void
}

; CHECK: protected 'calls_replaceable': its return address is saved to the shadow
define void @calls_replaceable() {
  call void @own_local()
  ret void
}

; CHECK: no check in 'only_tail_calls'
define internal void @only_tail_calls() {
  tail call void @opaque()
  ret void
}

; CHECK: protected 'calls_tail_caller': its return address is saved to the shadow
define void @calls_tail_caller() {
  call void @only_tail_calls()
  ret void
}

; CHECK: no check in 'recursive'
define internal i32 @recursive(i32 %n) {
  %last = icmp eq i32 %n, 0
  br i1 %last, label %done, label %more
more:
  %m = sub i32 %n, 1
  %r = call i32 @recursive(i32 %m)
  %s = xor i32 %r, %n
  ret i32 %s
done:
  ret i32 1
}

; CHECK: protected 'recursive_writer': its return address is saved to the shadow
define internal void @recursive_writer(ptr %p) {
  store i32 0, ptr %p
  call void @recursive_writer(ptr %p)
  ret void
}

; CHECK: protected 'assembly': its return address is saved to the shadow
define void @assembly() {
  call void asm sideeffect "nop", ""()
  ret void
}

; CHECK: protected 'calls_trampoline': its return address is saved to the shadow
define void @calls_trampoline() {
  call void @trampoline()
  ret void
}

define internal void @trampoline() {
  call void asm sideeffect "ret", ""()
  unreachable
}

; CHECK: no check in 'barrier'
define void @barrier() {
  call void asm sideeffect "", "~{memory}"()
  ret void
}

; CHECK: protected 'library_call': its return address is saved to the shadow
define double @library_call(double %a) {
  %r = frem double %a, 3.0
  %s = fadd double %r, %r
  ret double %s
}

; CHECK: protected 'thread_local': its return address is saved to the shadow
define i32 @thread_local() {
  %v = load i32, ptr @per_thread
  ret i32 %v
}

; CHECK: protected 'variable_frame': its return address is saved to the shadow
define void @variable_frame(i64 %n) {
  %a = alloca i8, i64 %n
  load volatile i8, ptr %a
  ret void
}

; CHECK: protected 'saves_state'
define void @saves_state() "target-features"="+fxsr" {
  %a = alloca i64, align 16
  call void @llvm.x86.fxsave(ptr %a)
  ret void
}

; CHECK: no check in 'calls_only_to_die'
define void @calls_only_to_die(i1 %bad) {
  br i1 %bad, label %die, label %done
die:
  call void @abort()
  unreachable
done:
  ret void
}

; CHECK: no check in 'never_returns': elided, as it never returns
define void @never_returns() {
  call void @abort()
  unreachable
}
