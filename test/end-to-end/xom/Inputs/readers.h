// The frame of a test that reads code in several ways. Each reader gets three
// copies of the same bytes: ordinary data, data below the code, and code.
//
// The first two must always give the same result. With the argument "leaks", so
// must the third; with "stopped", it must be reported at an address within the
// bytes. The program names each reader that does otherwise, and then fails.

#ifndef BACKSTOP_TEST_READERS_H
#define BACKSTOP_TEST_READERS_H

#include <backstop/backstop.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { Size = 4096, TextLength = 255, PointerAt = 512 };

// Only assembly puts data among the instructions.
__asm__(".pushsection .text.secret, \"ax\", @progbits\n"
        ".balign 4096\n"
        "Secret: .fill 4096, 1, 0xcc\n"
        ".popsection");
extern char Secret[] __attribute__((visibility("hidden")));

struct Reader {
  const char *Name;
  uint64_t (*Read)(char *);
};
extern const struct Reader __start_readers[], __stop_readers[];

#define READER(Name)                                                           \
  __attribute__((noinline)) uint64_t Name(char *P);                            \
  __attribute__((                                                              \
      used, retain,                                                            \
      section("readers"))) static const struct Reader Name##Entry = {#Name,    \
                                                                     Name};    \
  uint64_t Name(char *P)

/// Hides a value from the optimiser.
#define OPAQUE(Value)                                                          \
  ({                                                                           \
    __typeof__(Value) Copy = (Value);                                          \
    __asm__ volatile("" : "+r"(Copy));                                         \
    Copy;                                                                      \
  })

static uint64_t answer(void) { return 42; }

/// Leaves the page writable, or a read-modify-write could have no control.
BACKSTOP_NO_XOM static char *fill(char *Page) {
  if (mprotect(Page, Size, PROT_READ | PROT_WRITE | PROT_EXEC))
    _exit(2);
  memset(Page, 0, Size);
  for (int I = 0; I < TextLength; ++I)
    Page[I] = (char)('0' + I * 7 % 75);
  *(uint64_t (**)(void))(Page + PointerAt) = answer;
#ifdef KEYS_ONLY
  // Other rights have taken the key off the page.
  if (Page == Secret && mprotect(Page, Size, PROT_EXEC))
    _exit(2);
#endif
  return Page;
}

static char *mapPage(uintptr_t Address) {
  return fill((char *)mmap((void *)Address, Size, PROT_NONE,
                           MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
}

enum { Leaked = 10, Stopped, Wrong };

#ifdef __SANITIZE_XOM__
static int onViolation(const struct backstop_violation *What) {
  uintptr_t Offset = (uintptr_t)What->address - (uintptr_t)Secret;
  _exit(!strcmp(What->kind, "code-read") && Offset < Size ? Stopped : Wrong);
}
#endif

static int attempt(const struct Reader *R) {
#ifdef __SANITIZE_XOM__
  __backstop_set_violation_handler(onViolation);
#endif
  char *Low = mapPage(0x100000);
  uint64_t Expected = R->Read(mapPage(0));
  if (Low > Secret || R->Read(Low) != Expected)
    return Wrong;
  return R->Read(fill(Secret)) == Expected ? Leaked : Wrong;
}

int main(int Argc, char **Argv) {
  int Wanted = Argc > 1 && !strcmp(Argv[1], "leaks") ? Leaked : Stopped;
  int Failures = 0;
  for (const struct Reader *R = __start_readers; R != __stop_readers; ++R) {
    if (fork() == 0)
      _exit(attempt(R));
    int Status = 0;
    wait(&Status);
    if (WIFEXITED(Status) && WEXITSTATUS(Status) == Wanted)
      continue;
    fprintf(stderr, "%s: wait status %#x\n", R->Name, Status);
    ++Failures;
  }
  return Failures != 0;
}

#endif // BACKSTOP_TEST_READERS_H
