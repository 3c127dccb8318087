// What the black-box tests of the allocators share: objects that know what they
// should contain, a seeded load, and the kernel's view of the process.
//
// Only the functions that say so allocate. Compile with -fno-builtin, so that
// every call reaches the allocator.

#ifndef BACKSTOP_TEST_HEAP_EXERCISE_H
#define BACKSTOP_TEST_HEAP_EXERCISE_H

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)

#define REQUIRE(Condition)                                                     \
  ((Condition) ? (void)0 : fail(__FILE__, __LINE__, #Condition))

__attribute__((noreturn)) static inline void fail(const char *File, int Line,
                                                  const char *Condition) {
  fprintf(stderr, "%s:%d: failed: %s (errno %d)\n", File, Line, Condition,
          errno);
  _exit(1);
}

// SplitMix64, which takes any seed.
static inline uint64_t nextRandom(uint64_t *State) {
  uint64_t X = *State += 0x9e3779b97f4a7c15;
  X = (X ^ X >> 30) * 0xbf58476d1ce4e5b9;
  X = (X ^ X >> 27) * 0x94d049bb133111eb;
  return X ^ X >> 31;
}

// Mostly small, some of tens of KiB, and one in 512 above 1 MiB.
static inline size_t randomSize(uint64_t *State) {
  uint64_t Kind = nextRandom(State) % 512, Value = nextRandom(State);
  if (Kind == 0)
    return MIB + Value % (MIB / 4);
  return 1 + Value % (Kind < 16 ? 40 * KIB : Kind < 96 ? 2 * KIB : 200);
}

static inline int isFilled(const void *Start, size_t Size, unsigned char Byte) {
  const unsigned char *Bytes = (const unsigned char *)Start;
  return !Size || (*Bytes == Byte && memcmp(Bytes, Bytes + 1, Size - 1) == 0);
}

typedef struct {
  unsigned char *Start;
  size_t Size;
  unsigned char Byte;
} Object;

// Allocates.
static inline Object create(size_t Size, unsigned char Byte) {
  Object New = {(unsigned char *)malloc(Size), Size, Byte};
  REQUIRE(New.Start);
  memset(New.Start, Byte, Size);
  return New;
}

// Allocates.
static inline Object createRandom(uint64_t *State) {
  size_t Size = randomSize(State);
  return create(Size, nextRandom(State));
}

static inline void verify(Object Live) {
  REQUIRE(isFilled(Live.Start, Live.Size, Live.Byte));
}

static inline void destroy(Object Live) {
  verify(Live);
  free(Live.Start);
}

// Allocates, checks and frees Count objects, with up to 64 alive at a time.
static inline void churn(uint64_t Seed, int Count) {
  Object Live[64] = {{0}};
  for (int I = 0; I < Count; ++I) {
    Object *Slot = &Live[nextRandom(&Seed) % 64];
    destroy(*Slot);
    *Slot = createRandom(&Seed);
  }
  for (int I = 0; I < 64; ++I)
    destroy(Live[I]);
}

// Allocates. The stack is small, so that there can be thousands.
static inline pthread_t startThread(void *(*Run)(void *), void *Argument) {
  pthread_attr_t Attributes;
  pthread_t Thread;
  pthread_attr_init(&Attributes);
  pthread_attr_setstacksize(&Attributes, 128 * KIB);
  REQUIRE(pthread_create(&Thread, &Attributes, Run, Argument) == 0);
  pthread_attr_destroy(&Attributes);
  return Thread;
}

static inline void joinThread(pthread_t Thread) {
  REQUIRE(pthread_join(Thread, NULL) == 0);
}

// A thread's start routine. Its argument is the seed.
static inline void *churnBriefly(void *Seed) {
  churn((uintptr_t)Seed, 200);
  return NULL;
}

static inline void awaitSuccess(pid_t Child) {
  int Status;
  REQUIRE(Child > 0 && waitpid(Child, &Status, 0) == Child);
  REQUIRE(Status == 0);
}

// The amount after Label in a file of /proc, in bytes.
static inline size_t procBytes(const char *Path, const char *Label) {
  char Text[8192];
  int File = open(Path, O_RDONLY);
  REQUIRE(File >= 0);
  ssize_t Length = read(File, Text, sizeof(Text) - 1);
  REQUIRE(Length > 0);
  close(File);
  Text[Length] = 0;
  const char *Line = strstr(Text, Label);
  REQUIRE(Line);
  return strtoul(Line + strlen(Label), NULL, 10) * KIB;
}

// Unlike the resident size, this counts an aliased page once.
static inline size_t memoryInUse(void) {
  return procBytes("/proc/self/smaps_rollup", "\nPss:");
}

// Prints both figures, for whoever has to explain a failure.
static inline void requireMemoryBelow(size_t Limit) {
  size_t Used = memoryInUse();
  fprintf(stderr, "%zu KiB in use, of %zu allowed\n", Used / KIB, Limit / KIB);
  REQUIRE(Used < Limit);
}

static inline size_t countMappings(void) {
  char Text[8192];
  size_t Lines = 0;
  int File = open("/proc/self/maps", O_RDONLY);
  REQUIRE(File >= 0);
  for (ssize_t Length; (Length = read(File, Text, sizeof(Text))) > 0;)
    while (Length--)
      Lines += Text[Length] == '\n';
  close(File);
  return Lines;
}

#endif // BACKSTOP_TEST_HEAP_EXERCISE_H
