// A second thread overwrites return addresses while a function is entered or
// left. The trap flag holds the first thread at a chosen instruction meanwhile,
// so every interleaving can be tried. The targets are the function's own return
// address and that of any helper which its prologue or epilogue is calling.

#define _GNU_SOURCE
#include "attacks.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <ucontext.h>

enum { TrapFlag = 0x100, LongestCall = 15 };
enum Phase { Calling, Entering, InBody, Leaving };

static volatile enum Phase Now, Window;
static volatile int StepsLeft;
static volatile Slot Own, Helper, Targets[2];
static sem_t Go, Done;

static void *attacker(void *Unused) {
  sem_wait(&Go);
  *Targets[0] = (void *)hijacked;
  if (Targets[1])
    *Targets[1] = (void *)hijacked;
  sem_post(&Done);
  return Unused;
}

// A shadow stack of its own would only add another race to be won.
#ifndef __SANITIZE_SPLITSTACK__
__attribute__((disable_sanitizer_instrumentation))
#endif
static void body(void) {
  Now = InBody;
}
static void (*volatile Body)(void) = body;

SUBJECT static void victim(void) { Body(); }
static void (*volatile Victim)(void) = victim;

// Stack is where the data stack would have the return address that is at Sp.
__attribute__((disable_sanitizer_instrumentation)) static void
follow(Word Pc, Slot Sp, Slot Stack) {
  static Word LastPc;
  static Slot LastSp;
  int Called = Sp == LastSp - 1 && (Word)*Sp - LastPc - 1 < LongestCall;
  int Returned = Helper && Sp > Helper;
  LastPc = Pc;
  LastSp = Sp;

  if (Now == Calling && Pc - (Word)victim <= 16) {
    Now = Entering;
    Own = Sp;
    Targets[0] = Stack;
  } else if (Called && Now != Calling && !Helper) {
    Helper = Sp;
    Targets[1] = Stack;
    if (Pc == (Word)body)
      Now = InBody;
  } else if (Returned) {
    Helper = Targets[1] = NULL;
    if (Now == InBody)
      Now = Leaving;
  }
}

static void onStep(int Signal, siginfo_t *Info, void *Context) {
  (void)Signal;
  greg_t *Registers = ((ucontext_t *)Context)->uc_mcontext.gregs;
  if (Info->si_code == SI_TKILL) {
    Registers[REG_EFL] |= TrapFlag;
    return;
  }
  Slot Sp = (Slot)Registers[REG_RSP];
#ifdef __SANITIZE_SPLITSTACK__
  follow(Registers[REG_RIP], Sp, (Slot)Registers[REG_R14] - 1);
#else
  follow(Registers[REG_RIP], Sp, Sp);
#endif
  if (Now > Window || (Now == Leaving && Sp > Own))
    _exit(WindowIsOver);
  if (Now != Window || StepsLeft--)
    return;
  sem_post(&Go);
  sem_wait(&Done);
  Registers[REG_EFL] &= ~TrapFlag;
}

SUBJECT static void race(enum Phase Chosen, int Step) {
  Window = Chosen;
  StepsLeft = Step;
  pthread_t Thread;
  struct sigaction Action = {.sa_sigaction = onStep, .sa_flags = SA_SIGINFO};
  if (sem_init(&Go, 0, 0) || sem_init(&Done, 0, 0) ||
      pthread_create(&Thread, NULL, attacker, NULL) ||
      sigaction(SIGTRAP, &Action, NULL) || raise(SIGTRAP))
    _exit(2);
  Victim();
}

void raceEntry(int Step) { race(Entering, Step); }
void raceExit(int Step) { race(Leaving, Step); }
