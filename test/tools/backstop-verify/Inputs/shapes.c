// One small function for each kind of check.

#include <setjmp.h>

#define KEEP __attribute__((noinline))

void (*volatile Hook)(void);
int Counter;
_Thread_local long PerThread;
jmp_buf Saved;

KEEP void opaque(void) { Hook(); }

KEEP int leaf(int A, int B) { return A * B + 12345; }

KEEP void stores(long *P, long Value) { *P = Value; }

KEEP void storesAfterRead(volatile long *P) { P[1] = P[0]; }

KEEP int calls(int A) {
  opaque();
  return A;
}

KEEP int callsSometimes(int A) {
  if (A)
    opaque();
  return Counter;
}

KEEP int tailCalls(int A) {
  opaque();
  return calls(A);
}

KEEP int callsPointer(int (*Function)(int)) { return Function(1) + 1; }

KEEP static int helper(int A) { return A * 12345 + Counter; }

KEEP int trustsHelper(int A) { return helper(A) + 1; }

KEEP __attribute__((preserve_none)) int rare(int A) { return A + Counter; }

KEEP int callsRare(int A) { return rare(A) + 1; }

KEEP long reads(long *P) { return P[0] + P[1]; }

KEEP long readsIndexed(long *P, long I) { return P[I]; }

KEEP long readsMasked(long *P, unsigned long I) { return P[0] + P[I & 63]; }

KEEP long readsTwice(long *P) {
  long First = *P;
  opaque();
  return First + *P;
}

KEEP long readsAroundLookup(volatile long *P) {
  long First = P[0];
  *(volatile long *)&PerThread = First;
  return P[1];
}

KEEP long chases(long **P) {
  long Sum = 0;
  for (; P; P = (long **)P[0])
    Sum += *P[1];
  return Sum;
}

KEEP long chasesAroundCall(long ****P) {
  long First = ****P;
  opaque();
  return First + ****P;
}

KEEP long walks(volatile long *P) {
  long Sum = 0;
#pragma nounroll
  for (long Value; (Value = *P); P += 2)
    Sum += Value;
  return Sum;
}

KEEP int switches(int Which, int *P) {
  switch (Which) {
  case 0:
    return calls(2) * 3;
  case 1:
    return calls(3) + 2;
  case 2:
    return calls(4) + 3;
  case 3:
    return P[77];
  case 4:
    return tailCalls(5) + 4;
  default:
    return 0;
  }
}

KEEP int assembly(int A) {
  __asm__ volatile("pushq $0; popq %%rax" ::: "rax");
  return A;
}

KEEP int returnsTwice(void) { return setjmp(Saved) ? 1 : calls(2); }

KEEP int hasHugeFrame(void) {
  volatile char Bytes[3000000];
  Bytes[0] = 1;
  return Bytes[sizeof(Bytes) - 1];
}

KEEP int grows(int Size) {
  char *volatile Buffer = __builtin_alloca(Size);
  opaque();
  return Buffer != 0;
}

int main(void) { return 0; }
