# The thunks that -mfunction-return=thunk-extern and -mretpoline-external-thunk
# leave to the program.
  .text
  .globl __x86_return_thunk
__x86_return_thunk:
  ret

  .globl __x86_indirect_thunk_r11
__x86_indirect_thunk_r11:
  jmp *%r11

  .section .note.GNU-stack, "", @progbits
