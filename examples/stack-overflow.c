// A classic stack buffer overflow, and an input that exploits it.
//
//   stack-overflow NAME       greets NAME
//   stack-overflow --attack   feeds itself a name that redirects a return
//
// The program harms nothing but itself. scripts/demo.sh runs it with and
// without -fsanitize=shadowstack.

#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

// Nothing calls this. A return that lands here leaves the stack misaligned,
// which the attribute repairs.
__attribute__((force_align_arg_pointer)) static void grantAccess(void) {
  puts("HIJACKED: grantAccess() is running, though nothing calls it");
  _exit(42);
}

__attribute__((noinline)) static void greet(const void *Input, size_t Length) {
  char Name[16] = "";
  memcpy(Name, Input, Length); // The bug: Length is never checked.
  printf("Hello, %.15s!\n", Name);
}

// What an attacker would send: enough to fill the buffer, then the address of
// grantAccess() a few times over. One copy lands on greet()'s return address.
static struct {
  char Name[16];
  uintptr_t Overflow[4];
} Exploit = {"Mallory",
             {(uintptr_t)grantAccess, (uintptr_t)grantAccess,
              (uintptr_t)grantAccess, (uintptr_t)grantAccess}};

int main(int Argc, char **Argv) {
  if (Argc != 2) {
    fputs("usage: stack-overflow NAME | --attack\n", stderr);
    return 2;
  }
  setvbuf(stdout, NULL, _IONBF, 0);

  const void *Input = Argv[1];
  size_t Length = strlen(Argv[1]);
  if (strcmp(Argv[1], "--attack") == 0) {
    Input = &Exploit;
    Length = sizeof(Exploit);
  }
  greet(Input, Length);
  puts("greet() returned to main()");
  return 0;
}
