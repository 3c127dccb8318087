// Each of the entries keeps its contract with the pass.

// RUN: %clang_shadowstack %s %S/Inputs/entries.S -rdynamic -o %t
// RUN: %run BACKSTOP_OPTIONS=symbolize=0 %t > %t.out
// RUN: FileCheck %s --input-file=%t.out --check-prefix=FOUND
// RUN: FileCheck %s --input-file=%t.out
// FOUND-COUNT-18: found 0x000000001234
// CHECK-COUNT-9: recover kept everything, abort ended with signal 6
// CHECK-NEXT: EXITED WITH 0

#include <dlfcn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

static int call(const char *Response, const char *Register) {
  char Name[32];
  snprintf(Name, sizeof(Name), "call_%s_%s", Response, Register);
  return ((int (*)(void))dlsym(NULL, Name))();
}

int main(void) {
  static const char *const Registers[] = {"rax", "rcx", "rdx", "rsi", "rdi",
                                          "r8",  "r9",  "r10", "r11"};
  setvbuf(stdout, NULL, _IONBF, 0);
  for (int I = 0; I < 9; ++I) {
    int Lost = call("recover", Registers[I]);
    if (!fork())
      _exit(call("abort", Registers[I]));
    int Status;
    wait(&Status);
    printf("%s: recover %s, abort ended with signal %d\n", Registers[I],
           Lost ? "lost something" : "kept everything", WTERMSIG(Status));
  }
  return 0;
}
