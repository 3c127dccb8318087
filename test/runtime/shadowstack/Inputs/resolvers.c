// Unprotected resolvers, which are reached in each way that a linker tells
// apart. They call early-resolvers.c.

int probe(void);

static int right(void) { return 1; }
static int wrong(void) { return 0; }

#define INDIRECT(Linkage, Name)                                                \
  static int (*Name##Resolver(void))(void) { return probe() ? right : wrong; } \
  Linkage int Name(void) __attribute__((ifunc(#Name "Resolver")))

INDIRECT(extern, called);
INDIRECT(extern, taken);
INDIRECT(extern, listed);
INDIRECT(static, calledLocally);
INDIRECT(static, listedLocally);

static int (*const Table[])(void) = {listed, listedLocally};

int countResolved(void) {
  int (*volatile Pointer)(void) = taken;
  int (*const *volatile Entries)(void) = Table;
  return called() + calledLocally() + Pointer() + Entries[0]() + Entries[1]();
}
