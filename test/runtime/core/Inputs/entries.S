// call_RESPONSE_REG(void): calls that entry as a failed check would, with a
// known value in every register and in the red zone. Returns 0 if all are kept.

#define REGISTERS rax, rbx, rcx, rdx, rsi, rdi, rbp, r8, r9, r10, r11, r12, r13, r14, r15

.macro CALLER response, expected
  .globl call_\response\()_\expected
call_\response\()_\expected:
  .irp reg, rbx, rbp, r12, r13, r14, r15
  push %\reg
  .endr
  call 1f
  .irp reg, r15, r14, r13, r12, rbp, rbx
  pop %\reg
  .endr
  ret
1:
  .set value, 100
  .irp reg, REGISTERS
  .set value, value + 1
  mov $value, %\reg
  .endr
  mov (%rsp), %\expected
  movq $0x1234, (%rsp)
  movq $55, -16(%rsp)
  movq $66, -128(%rsp)
  call __backstop_shadowstack_\response\()_\expected
  cmpq $55, -16(%rsp)
  jne 2f
  cmpq $66, -128(%rsp)
  jne 2f
  .set value, 100
  .irp reg, REGISTERS
  .set value, value + 1
  .ifc \reg, \expected
  cmp (%rsp), %\reg
  .else
  cmp $value, %\reg
  .endif
  jne 2f
  .endr
  xor %eax, %eax
  ret
2:
  mov $1, %eax
  ret
.endm

.irp expected, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11
  CALLER abort, \expected
  CALLER recover, \expected
.endr

.section .note.GNU-stack, "", @progbits
