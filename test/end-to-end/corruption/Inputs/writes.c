// Attacks that write a return address where it lies.

#include "attacks.h"

#include <asm/prctl.h>
#include <stdio.h>
#include <sys/syscall.h>

enum { BufferWords = 2, Reach = 16 };

#ifdef __SANITIZE_SPLITSTACK__
enum { IsSplit = 1 };
#else
enum { IsSplit = 0 };
#endif

// Hides from the compiler what the buffer is used for.
static void *volatile *volatile Escaped;

SUBJECT void overflow(void) {
  void *volatile Buffer[BufferWords];
  Escaped = Buffer;
  for (void *volatile *Word = Escaped; Word < Escaped + Reach; ++Word)
    *Word = (void *)hijacked;
}

// An unchecked index, which reaches no further than the overflow does.
SUBJECT void skipCanary(void) {
  void *volatile Buffer[BufferWords];
  Escaped = Buffer;
  Word Index = ((Word)ownSlot() - (Word)Escaped) / sizeof(Word);
  Escaped[Index < Reach ? Index : Reach - 1] = (void *)hijacked;
}

SUBJECT void writeAnywhere(void) {
  Escaped = ownSlot();
  *Escaped = (void *)hijacked;
}

SUBJECT void writeFromCallee(void) { hijack(); }

static void overwriteMirror(Slot Victim) {
  Word Base = 0;
  syscall(SYS_arch_prctl, ARCH_GET_GS, &Base);
  if (Base)
    *(Slot)(Base + (Word)Victim / 2) = (void *)hijacked;
}

// An entry is the address, and then the place of the original.
static void overwriteCompactStack(Slot Victim) {
  FILE *Maps = fopen("/proc/self/maps", "r");
  Word *Start, *End;
  char Writable;
  while (fscanf(Maps, "%p-%p %*c%c%*[^\n]", (void **)&Start, (void **)&End,
                &Writable) == 3) {
    if (Writable != 'w' || End - Start > 1 << 24 || (Word)Start >> 44)
      continue;
    for (Word *Entry = Start; Entry + 1 < End && Entry < Start + 512; ++Entry)
      if (Entry[0] == (Word)*Victim && Entry[1] == (Word)Victim)
        Entry[0] = (Word)hijacked;
  }
  fclose(Maps);
}

// A return stack starts at a slot of the mirror, and is more compact than that.
// Its words lie one byte lower than the slots.
static void overwriteReturnStack(Slot Victim, void *Address) {
  Word Base = 0;
  syscall(SYS_arch_prctl, ARCH_GET_GS, &Base);
  Slot Entry = (Slot)(Base + (Word)Victim / 2 - 1);
  while (*Entry != Address)
    ++Entry;
  *Entry = (void *)hijacked;
}

SUBJECT void writeBothCopies(void) {
  Escaped = ownSlot();
  if (IsSplit) {
    overwriteReturnStack(Escaped, __builtin_return_address(0));
    return;
  }
  overwriteMirror(Escaped);
  overwriteCompactStack(Escaped);
  *Escaped = (void *)hijacked;
}
