# As cryptographic libraries do, keeps a table beside the code that reads it.
  .text
  .globl lookUp, Constants
lookUp:
  lea Constants(%rip), %rax
  movzbl (%rax,%rdi), %eax
  ret
Constants:
  .byte 2, 3, 5, 7
  .section .note.GNU-stack, "", @progbits
