//===- Pauses.c - The longest wait for an allocation ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// usage: pauses MIB
//
// Fills a heap with objects of 16 to 256 bytes, in which every fourth word
// points to another, and then replaces as many again at random. Prints the
// nanoseconds of CPU time for a replacement, and the longest time for a hundred
// in milliseconds.
//
//===----------------------------------------------------------------------===//

#include <err.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { MeanSize = 136, Batch = 100 };

static void **Objects;
static size_t Count;

static size_t randomBelow(size_t Limit) {
  static uint64_t State;
  State = State * 6364136223846793005 + 1;
  return (State >> 32) * Limit >> 32;
}

static double readClock(clockid_t Clock) {
  struct timespec Time;
  clock_gettime(Clock, &Time);
  return (double)Time.tv_sec * 1e9 + (double)Time.tv_nsec;
}

// The pointers lead to objects that are never freed, so that none dangles.
static void *create(void) {
  const size_t Words = 2 + randomBelow(31);
  void **New = (void **)malloc(Words * sizeof(*New));
  if (!New)
    errx(1, "ERROR: out of memory");
  for (size_t I = 0; I < Words; ++I)
    New[I] = I % 4 ? NULL : Objects[randomBelow(Count / 2) * 2];
  return (void *)New;
}

int main(int Argc, char **Argv) {
  if (Argc != 2 || !(Count = (strtoul(Argv[1], NULL, 10) << 20) / MeanSize) ||
      !(Objects = (void **)calloc(Count, sizeof(*Objects))))
    errx(2, "usage: pauses MIB");
  for (size_t I = 0; I < Count; ++I)
    Objects[I] = create();

  const double Start = readClock(CLOCK_PROCESS_CPUTIME_ID);
  double Longest = 0, Before = readClock(CLOCK_MONOTONIC);
  for (size_t I = 1; I <= Count; ++I) {
    void **Place = &Objects[randomBelow(Count / 2) * 2 + 1];
    free(*Place);
    *Place = create();
    if (I % Batch)
      continue;
    const double Now = readClock(CLOCK_MONOTONIC);
    Longest = Now - Before > Longest ? Now - Before : Longest;
    Before = Now;
  }
  printf("%f %f\n",
         (readClock(CLOCK_PROCESS_CPUTIME_ID) - Start) / (double)Count,
         Longest / 1e6);
}
