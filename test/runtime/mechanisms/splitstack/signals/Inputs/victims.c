// Functions that stop at a breakpoint, in each state.

static void stop(const volatile long *Escaped) { (void)*Escaped; }
static void (*volatile Keep)(const volatile long *) = stop;

long stopSplit(void) {
  volatile long Local = 1;
  Keep(&Local);
  __builtin_debugtrap();
  return Local;
}

long stopToggled(void) {
  volatile long Local = 1;
  Keep(&Local);
  __asm__ volatile("push %%rax; int3; pop %%rax" ::: "memory");
  return Local;
}
