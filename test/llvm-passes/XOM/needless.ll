; Which checks are left out, and which must stay. The remarks count them.
; RUN: %llc -backstop-xom=abort -mtriple=x86_64-linux-gnu -relocation-model=pic -pass-remarks=xom \
; RUN:   %s -o %t.s 2>&1 | FileCheck %s
; RUN: FileCheck %s --check-prefix=ASM < %t.s

@table = internal global [256 x i32] zeroinitializer
@declared = external global [256 x i32]
@placed = internal constant [256 x i32] zeroinitializer, section "elsewhere"
declare void @callee()

; CHECK: 'stack': 1 reads, 0 checks
; ASM-LABEL: stack:
; ASM: subq $4, %rsp
; ASM: movl (%rsp), %eax
define i32 @stack() {
  %local = alloca i32
  %value = load volatile i32, ptr %local
  ret i32 %value
}

; CHECK: 'beyondTheGap': 1 reads, 1 checks
define i8 @beyondTheGap() {
  %local = alloca [3000000 x i8]
  %last = getelementptr i8, ptr %local, i64 2999999
  %value = load volatile i8, ptr %last
  ret i8 %value
}

; CHECK: 'fixed': 2 reads, 0 checks
define i32 @fixed() {
  %value = load i32, ptr @declared
  ret i32 %value
}

; CHECK: 'byName': 1 reads, 1 checks
define hidden i32 @byName() {
  %value = load i32, ptr @byName
  ret i32 %value
}

; CHECK: 'upFromData': 1 reads, 0 checks
define i32 @upFromData(i32 %index) {
  %wide = zext i32 %index to i64
  %element = getelementptr i32, ptr @table, i64 %wide
  %value = load i32, ptr %element
  ret i32 %value
}

; CHECK: 'signedFromData': 1 reads, 1 checks
define i32 @signedFromData(i32 %index) {
  %element = getelementptr i32, ptr @table, i32 %index
  %value = load i32, ptr %element
  ret i32 %value
}

; Either of these could lie in the code or below it.
; CHECK: 'upFromElsewhere': 3 reads, 2 checks
define i32 @upFromElsewhere(i8 %index) {
  %wide = zext i8 %index to i64
  %first = getelementptr i32, ptr @declared, i64 %wide
  %second = getelementptr i32, ptr @placed, i64 %wide
  %a = load i32, ptr %first
  %b = load i32, ptr %second
  %sum = add i32 %a, %b
  ret i32 %sum
}

; CHECK: 'dominated': 2 reads, 1 checks
define i8 @dominated(ptr %p) {
  %index = load i8, ptr %p
  %zero = icmp eq i8 %index, 0
  br i1 %zero, label %done, label %more
more:
  %wide = zext i8 %index to i64
  %element = getelementptr i64, ptr %p, i64 %wide
  %value = load i8, ptr %element
  ret i8 %value
done:
  ret i8 0
}

; CHECK: 'farApart': 2 reads, 2 checks
define void @farApart(ptr %p) {
  %far = getelementptr i8, ptr %p, i64 2000000
  load volatile i8, ptr %p
  load volatile i8, ptr %far
  ret void
}

; CHECK: 'written': 1 reads, 0 checks
define void @written(ptr %p) {
  store volatile i8 0, ptr %p
  load volatile i64, ptr %p
  ret void
}

; CHECK: 'redefined': 2 reads, 2 checks
define i8 @redefined(ptr %p) {
  %next = load ptr, ptr %p
  %value = load i8, ptr %next
  ret i8 %value
}

; CHECK: 'acrossCall': 2 reads, 2 checks
define void @acrossCall(ptr %p) {
  load volatile i8, ptr %p
  call void @callee()
  load volatile i8, ptr %p
  ret void
}

; CHECK: 'acrossSpill': 3 reads, 2 checks
define void @acrossSpill(ptr %p) {
  load volatile i8, ptr %p
  call void asm sideeffect "", "~{rax},~{rbx},~{rcx},~{rdx},~{rsi},~{rdi},~{rbp},~{r8},~{r9},~{r10},~{r11},~{r12},~{r13},~{r14},~{r15}"()
  load volatile i8, ptr %p
  ret void
}

; ASM-LABEL: smallSteps:
; ASM: jl
; ASM: Inner Loop Header
; ASM-NOT: jl
; ASM: retq
define void @smallSteps(ptr %start) {
entry:
  br label %loop
loop:
  %p = phi ptr [ %start, %entry ], [ %next, %loop ]
  %value = load volatile i8, ptr %p
  %next = getelementptr i8, ptr %p, i64 -4096
  %more = icmp ne i8 %value, 0
  br i1 %more, label %loop, label %done
done:
  ret void
}

; Such a step could cross a gap.
; ASM-LABEL: largeSteps:
; ASM: Inner Loop Header
; ASM: jl
; ASM: retq
define void @largeSteps(ptr %start) {
entry:
  br label %loop
loop:
  %p = phi ptr [ %start, %entry ], [ %next, %loop ]
  %value = load volatile i8, ptr %p
  %next = getelementptr i8, ptr %p, i64 -4000000
  %more = icmp ne i8 %value, 0
  br i1 %more, label %loop, label %done
done:
  ret void
}

; So could many small ones without an access.
; ASM-LABEL: silentSteps:
; ASM: jl
; ASM: Inner Loop Header
; ASM: jl
; ASM: retq
define i8 @silentSteps(ptr %start, i64 %count) {
entry:
  load volatile i8, ptr %start
  br label %loop
loop:
  %p = phi ptr [ %start, %entry ], [ %next, %loop ]
  %next = getelementptr i8, ptr %p, i64 -8
  call void asm sideeffect "", "r"(ptr %next)
  %number = ptrtoint ptr %next to i64
  %more = icmp ugt i64 %number, %count
  br i1 %more, label %loop, label %done
done:
  %value = load i8, ptr %next
  ret i8 %value
}

!llvm.module.flags = !{!0, !1}
!0 = !{i32 8, !"PIC Level", i32 2}
!1 = !{i32 7, !"PIE Level", i32 2}

; The linker may take another definition, from a section below the code.
@replaceable = weak hidden global [256 x i8] zeroinitializer
; CHECK: 'weakTable': 1 reads, 1 checks
define i8 @weakTable(i32 %index) {
  %wide = zext i32 %index to i64
  %entry = getelementptr i8, ptr @replaceable, i64 %wide
  %value = load i8, ptr %entry
  ret i8 %value
}

; CHECK: 'newSegmentBase': 2 reads, 2 checks
define void @newSegmentBase(ptr addrspace(256) %p, i64 %base) "target-features"="+fsgsbase" {
  load volatile i8, ptr addrspace(256) %p
  call void @llvm.x86.wrgsbase.64(i64 %base)
  load volatile i8, ptr addrspace(256) %p
  ret void
}

; CHECK: 'directStore': 1 reads, 1 checks
define void @directStore(ptr %to, ptr %from) "target-features"="+movdir64b" {
  call void @llvm.x86.movdir64b(ptr %to, ptr %from)
  ret void
}
