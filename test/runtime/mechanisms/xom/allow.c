// The ways to read code on purpose. After each, the key is closed again, and
// under `both` the handler is asked once about a read that is stopped twice.
//
// RUN: %clang_xom -O1 %checks %s -o %t && %t
// RUN: %clang_xom -O1 %s -o %t && %t %if pkeys %{ keys %}
// RUN: %if pkeys %{ %clang_xom -O1 %s -static -o %t && %t keys %}
// RUN: %if pkeys %{ %clang_xom -O1 %pkeys -DKEYS_ONLY %s -o %t && %t keys %}

#include "Inputs/code.h"

#include <backstop/backstop.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>

unsigned __backstop_xom_open_v1(void);
void __backstop_xom_close_v1(unsigned Token);

static int HasKeys;
static volatile int Asked, Traps;
enum { Large = 4000 };

static int allow(const struct backstop_violation *What) {
  REQUIRE(is(What->kind, "code-read") && !What->expected && !What->found);
  ++Asked;
  return BACKSTOP_ALLOW_READ;
}

#define EXPECT_ASKED(Count)                                                    \
  do {                                                                         \
    REQUIRE(Asked == (Count));                                                 \
    REQUIRE(isReadable(Code) == !HasKeys);                                     \
    Asked = 0;                                                                 \
  } while (0)

BACKSTOP_NO_XOM __attribute__((noinline)) static char optedOut(int Depth) {
  if (Depth)
    REQUIRE(optedOut(Depth - 1) == 'C');
  return *Code;
}

static int resolved(void) { return 7; }
BACKSTOP_NO_XOM static void *resolve(void) { return resolved; }
int indirect(void) __attribute__((ifunc("resolve")));

static void *readOften(void *Unused) {
  for (int I = 0; I < 50; ++I)
    REQUIRE(readByte(Code) == 'C' && isReadable(Code) == !HasKeys);
  return Unused;
}

static void onTrap(int Signal) { ++Traps; }

int main(int Argc, char **Argv) {
  HasKeys = Argc > 1;
  char Copy[4096] = "";
  __backstop_set_violation_handler(allow);

  REQUIRE(__backstop_copy_code(Copy, Code, 5) == Copy && is(Copy, "CODE"));
  REQUIRE(optedOut(2) == 'C' && indirect() == 7);
  EXPECT_ASKED(0);

  signal(SIGTRAP, onTrap);
  REQUIRE(readByte(Code) == 'C');
  EXPECT_ASKED(1);
  REQUIRE(readByte(Code + 1) == 'O' && readByte(Code + 1) == 'O');
  EXPECT_ASKED(2);
  raise(SIGTRAP);
  REQUIRE(Traps == 1);

  const char *From = Code;
  char *To = Copy;
  size_t Size = 100;
  __asm__ volatile("rep movsb" : "+S"(From), "+D"(To), "+c"(Size)::"memory");
  REQUIRE(Copy[99] == '\x90' && Asked <= 1);
  EXPECT_ASKED(Asked);

#ifndef KEYS_ONLY
  memcpy(Copy, Code, Large);
  REQUIRE(readByte(Copy + Large - 1) == '\x90');
  EXPECT_ASKED(1);
  snprintf(Copy, sizeof(Copy), "%s!", Code);
  REQUIRE(is(Copy, "CODE!"));
  EXPECT_ASKED(1);
  if (HasKeys) {
    // What was allowed to that call is not allowed to the next.
    size_t (*volatile Unchecked)(const char *) = strlen;
    REQUIRE(Unchecked(Code) == 4 && Asked);
    EXPECT_ASKED(Asked);
  }
#endif

  pthread_t Threads[3];
  for (int I = 0; I < 3; ++I)
    REQUIRE(!pthread_create(&Threads[I], NULL, readOften, NULL));
  for (int I = 0; I < 3; ++I)
    pthread_join(Threads[I], NULL);
  EXPECT_ASKED(150);

  int Other = HasKeys ? pkey_alloc(0, PKEY_DISABLE_WRITE) : -1;
  for (unsigned Forged = 1; Forged; Forged <<= 1) {
    __backstop_xom_open_v1();
    __backstop_xom_close_v1(Forged);
    EXPECT_ASKED(0);
    REQUIRE(Other < 0 || pkey_get(Other) == PKEY_DISABLE_WRITE);
  }
}
