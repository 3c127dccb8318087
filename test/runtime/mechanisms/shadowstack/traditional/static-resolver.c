// A static program's resolvers run before it has thread-local storage. They may
// be protected however far the program's own thread-local data moves the
// runtime's variables apart.
//
// DEFINE: %{build} = %clang_shadowstack -O1 -fPIC
// RUN: %{build} %traditional -c %s -o %t.o
// RUN: %{build} -static %t.o -o %t && %t
// RUN: %{build} -static-pie -fuse-ld=lld %t.o -o %t && %t

_Thread_local char Large[1 << 22];

__attribute__((noinline)) void fill(volatile char *Buffer) { *Buffer = 1; }

static int succeed(void) { return Large[0]; }

static int (*resolve(void))(void) {
  char Buffer[16];
  fill(Buffer);
  return Buffer[0] ? succeed : 0;
}

int chosen(void) __attribute__((ifunc("resolve")));

int main(void) { return chosen(); }
