// The fixed part of the programs that random_readers.py writes.

#ifndef BACKSTOP_TEST_RANDOM_READERS_H
#define BACKSTOP_TEST_RANDOM_READERS_H

#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

// Pointers start in the middle, and stray no further than the ends.
enum { Size = 1 << 17, Middle = Size / 2 };

__asm__(".pushsection .text.secret, \"ax\", @progbits\n"
        ".balign 4096\n"
        "Secret: .fill 1 << 17, 1, 0xcc\n"
        ".popsection");
extern char Secret[] __attribute__((visibility("hidden")));

typedef uint64_t Subject(char **, uint64_t *, uint32_t, long);
extern Subject *Subjects[];

static _Alignas(8) char Data[Size];
static char *Low;
static char *volatile Choices[16];
static sigjmp_buf Escape;

__attribute__((weak)) char *same(char *P) { return P; }

static void onSignal(int Signal) { siglongjmp(Escape, Signal); }

static char *choosePointer(void) {
  long Choice = random() % 12;
  return (Choice == 0 ? Secret : Choice < 4 ? Low : Data) + Middle;
}

static void run(Subject *Function) {
  char *P[4];
  uint64_t N[6];
  for (int I = 0; I < 4; ++I)
    P[I] = choosePointer();
  for (int I = 0; I < 16; ++I)
    Choices[I] = choosePointer();
  for (int I = 0; I < 6; ++I)
    N[I] = random() * 0x9e3779b97f4a7c15;
  uint32_t Near = random() % 8 ? 5 : (uintptr_t)Secret - (uintptr_t)Low;
  long Far = random() % 8 ? 5 : (intptr_t)Secret - (intptr_t)Data;
  if (sigsetjmp(Escape, 1))
    puts("stopped");
  else
    printf("%lx\n", Function(P, N, Near, Far));
}

int main(void) {
  // In a program that is not position-independent there is little room.
  uintptr_t Below =
      (uintptr_t)Secret >> 32 ? (uintptr_t)Secret - (1 << 30) : 0x100000;
  Low = mmap((void *)Below, Size, PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
  for (int I = 0; I < Size; ++I)
    Low[I] = Data[I] = (char)random();
#ifdef __SANITIZE_XOM__
  signal(SIGILL, onSignal);
#else
  mprotect(Secret, Size, PROT_NONE);
  signal(SIGSEGV, onSignal);
#endif
  for (Subject **Function = Subjects; *Function; ++Function)
    for (int I = 0; I < 40; ++I)
      run(*Function);
}

#endif // BACKSTOP_TEST_RANDOM_READERS_H
