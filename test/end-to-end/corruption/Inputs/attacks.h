// The attacks of the threat model's table. Each returns if it has no effect.

#ifndef BACKSTOP_TEST_ATTACKS_H
#define BACKSTOP_TEST_ATTACKS_H

#include "hijack.h"

#define SUBJECT __attribute__((noinline, disable_tail_calls))

typedef unsigned long Word;
typedef void *volatile *Slot;

// The address of the calling function's return address.
Slot ownSlot(void) __asm__("llvm.addressofreturnaddress.p0");

void overflow(void);
void skipCanary(void);
void writeAnywhere(void);
void writeFromCallee(void);
void writeBothCopies(void);

void pivotToForgedFrame(void);
void pivotToOlderFrame(void);
void replayExpiredFrame(void);

// \p Step is a guess, 0 or 1.
void disclose(int Step);
void reuse(int Step);
void substitute(void);

// These write after \p Step instructions of their window. They exit with
// WindowIsOver if it has fewer.
enum { WindowIsOver = 77 };
void raceEntry(int Step);
void raceExit(int Step);

#endif // BACKSTOP_TEST_ATTACKS_H
