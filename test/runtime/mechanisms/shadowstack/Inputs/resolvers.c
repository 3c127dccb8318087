// Unprotected resolvers, which are reached in each way that a linker tells
// apart. They call early-resolvers.c.

int probe(void);

static int right(void) { return 1; }
static int wrong(void) { return 0; }

static int (*resolve(void))(void) { return probe() ? right : wrong; }

int called(void) __attribute__((ifunc("resolve")));
int taken(void) __attribute__((ifunc("resolve")));
int listed(void) __attribute__((ifunc("resolve")));
static int calledLocally(void) __attribute__((ifunc("resolve")));
static int listedLocally(void) __attribute__((ifunc("resolve")));

static int (*const Table[])(void) = {listed, listedLocally};

int countResolved(void) {
  int (*volatile Pointer)(void) = taken;
  int (*const *volatile Entries)(void) = Table;
  return called() + calledLocally() + Pointer() + Entries[0]() + Entries[1]();
}
