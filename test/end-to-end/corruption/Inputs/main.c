// main ATTACK [STEP] prints HIJACKED, prints SURVIVED, or is stopped.

#include "attacks.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
  const char *Name;
  void (*Run)(void);
  void (*Try)(int);
} Attacks[] = {
    {"Overflow", overflow, NULL},         {"Skip", skipCanary, NULL},
    {"Write", writeAnywhere, NULL},       {"Callee", writeFromCallee, NULL},
    {"Forged", pivotToForgedFrame, NULL}, {"Replay", replayExpiredFrame, NULL},
    {"Older", pivotToOlderFrame, NULL},   {"Shadow", writeBothCopies, NULL},
    {"Entry", NULL, raceEntry},           {"Exit", NULL, raceExit},
    {"Disclose", NULL, disclose},         {"Reuse", NULL, reuse},
    {"Substitute", substitute, NULL}};

static void *volatile Escaped;

int main(int Argc, char **Argv) {
  // An overflow runs on into this, on whichever stack holds buffers.
  char Padding[1024];
  Escaped = Padding;
  for (size_t I = 0; Argc > 1 && I < sizeof(Attacks) / sizeof(*Attacks); ++I) {
    if (strcmp(Argv[1], Attacks[I].Name) != 0)
      continue;
    if (Attacks[I].Run)
      Attacks[I].Run();
    else
      Attacks[I].Try(Argc > 2 ? (int)strtol(Argv[2], NULL, 10) : 0);
    puts("SURVIVED");
    exit(0);
  }
  exit(2);
}
