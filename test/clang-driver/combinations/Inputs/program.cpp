// Runs the correct workload. Then, if the variable BUG names one, commits a bug
// that some mechanism or sanitizer should notice. The last word that it prints
// is HARM if the bug took effect, and FINE if there was none or it had none.

#include "workload.h"
#include <asm/prctl.h>
#include <limits.h>
#include <stdint.h>
#include <sys/syscall.h>

#if __has_feature(dataflow_sanitizer)
#include <sanitizer/dfsan_interface.h>
// It can wrap no personality routine, and otherwise renames it.
__asm__("__gxx_personality_v0.dfsan: jmp __gxx_personality_v0@PLT");
#endif

using Slot = void *volatile *;

/// The address of the calling function's return address.
Slot ownSlot() __asm__("llvm.addressofreturnaddress.p0");

static void say(const char *Word) {
  REQUIRE(write(STDOUT_FILENO, Word, strlen(Word)) > 0);
}

// Entered by a return, so the stack is not aligned as for a call.
__attribute__((force_align_arg_pointer)) SUBJECT void hijacked() {
  say("HARM\n");
  _exit(0);
}

static Slot volatile Escaped;
static char *volatile Object;
static volatile int Sink;

// Each bug returns whether it took effect.

SUBJECT bool overwriteReturnAddress() {
  Escaped = ownSlot();
  *Escaped = reinterpret_cast<void *>(hijacked);
  return false;
}

/// Finds the address wherever it is. A return stack starts in the mirror, and
/// its words lie a byte below aligned ones.
SUBJECT bool overwriteReturnStack() {
  uintptr_t Base = 0;
  syscall(SYS_arch_prctl, ARCH_GET_GS, &Base);
  Escaped = ownSlot();
  if (Base)
    Escaped =
        reinterpret_cast<Slot>(((Base + uintptr_t(Escaped) / 2) & -8UL) - 1);
  while (*Escaped != __builtin_return_address(0))
    Escaped = Escaped + 1;
  *Escaped = reinterpret_cast<void *>(hijacked);
  return false;
}

SUBJECT bool readCode() {
  Object = reinterpret_cast<char *>(hijacked);
  Sink = *Object != 0;
  return true;
}

/// What a function can give away about itself.
struct Leak {
  uintptr_t Body;
  bool ShowsReturnAddress;
};

SUBJECT uintptr_t caller() { return uintptr_t(__builtin_return_address(0)); }

template <int N> SUBJECT void leak(Leak &L) {
  Sink = N;
  L.Body = caller();
  // Of two places for a return address, the usual one is the upper.
  Escaped = reinterpret_cast<Slot>(uintptr_t(ownSlot()) | 8);
  L.ShowsReturnAddress = *Escaped == __builtin_return_address(0);
}

static void (*volatile const Leakers[])(Leak &) = {
    leak<0>, leak<1>, leak<2>, leak<3>, leak<4>, leak<5>, leak<6>, leak<7>};

/// Whether \p Guess is right about every one of them.
static bool guess(bool (*Guess)(uintptr_t Pointer, Leak Now, Leak Before)) {
  Leak Now = {};
  for (auto *Leaker : Leakers) {
    Leak Before = Now;
    Leaker(Now);
    if (!Guess(uintptr_t(Leaker), Now, Before))
      return false;
  }
  return true;
}

static bool guessOrder() {
  return guess(
      [](uintptr_t, Leak Now, Leak Before) { return Now.Body > Before.Body; });
}

static bool leakReturnAddresses() {
  return guess(
      [](uintptr_t, Leak Now, Leak) { return Now.ShowsReturnAddress; });
}

static bool followPointers() {
  return guess([](uintptr_t Pointer, Leak Now, Leak) {
    return Now.Body - Pointer < 256;
  });
}

SUBJECT bool overflowHeap() {
  Object = static_cast<char *>(malloc(20));
  Object[20] = static_cast<char>(~Object[20]);
  free(Object);
  return true;
}

SUBJECT bool useAfterFree() {
  Object = static_cast<char *>(malloc(20));
  free(Object);
  Sink = *Object != 0;
  return true;
}

SUBJECT bool deleteWrongSize() {
  Object = new char;
  delete reinterpret_cast<long *>(Object);
  return true;
}

SUBJECT bool leakMemory() {
  for (int I = 0; I != 100; ++I)
    Object = static_cast<char *>(malloc(20));
  return true;
}

SUBJECT bool useUninitialised() {
  Object = static_cast<char *>(malloc(20));
  if (*Object)
    Sink = 1;
  return true;
}

SUBJECT bool race() {
  auto Write = [](void *) -> void * {
    Sink = 1;
    return nullptr;
  };
  pthread_t Other;
  REQUIRE(!pthread_create(&Other, nullptr, Write, nullptr));
  // Without synchronisation, but not at the same instant, which TSan can miss.
  while (!Sink)
    usleep(1000);
  for (int I = 0; I != 10; ++I, usleep(1000))
    Write(nullptr);
  return !pthread_join(Other, nullptr);
}

SUBJECT bool overflowInteger() {
  Sink = INT_MAX;
  Sink = Sink + 1;
  return true;
}

SUBJECT bool callWrongType() {
  void (*volatile Wrong)(int) = reinterpret_cast<void (*)(int)>(hijacked);
  Wrong(0);
  return false;
}

SUBJECT bool punType() {
  Object = static_cast<char *>(malloc(sizeof(int)));
  *reinterpret_cast<int *>(Object) = 1;
  Sink = *reinterpret_cast<float *>(Object) > 0;
  return true;
}

SUBJECT float loseDigits(float Large) { return Large + 1 - Large; }

static bool cancel() {
  Sink = 1 << 30;
  return loseDigits(static_cast<float>(Sink)) == 0;
}

#pragma clang diagnostic ignored "-Wfunction-effects"
SUBJECT bool block() noexcept [[clang::nonblocking]] { return !usleep(1); }

SUBJECT int twice(int Value) { return 2 * Value; }

static bool loseTrack() {
#if __has_feature(dataflow_sanitizer)
  int Secret = Sink;
  dfsan_set_label(1, &Secret, sizeof(Secret));
  return dfsan_get_label(twice(Secret)) != 1;
#else
  return !twice(0);
#endif
}

/// Whether an overflow of a buffer could reach a return address's place.
SUBJECT bool mixStacks() {
  char Buffer[16];
  Object = Buffer;
  return uintptr_t(ownSlot()) - uintptr_t(Object) < PageSize;
}

#define BUG(Function) {#Function, Function}
static const struct {
  const char *Name;
  bool (*Commit)();
} Bugs[] = {BUG(overwriteReturnAddress),
            BUG(overwriteReturnStack),
            BUG(readCode),
            BUG(guessOrder),
            BUG(leakReturnAddresses),
            BUG(followPointers),
            BUG(overflowHeap),
            BUG(useAfterFree),
            BUG(deleteWrongSize),
            BUG(leakMemory),
            BUG(useUninitialised),
            BUG(race),
            BUG(overflowInteger),
            BUG(callWrongType),
            BUG(punType),
            BUG(cancel),
            BUG(block),
            BUG(loseTrack),
            BUG(mixStacks)};

static void run() {
  runWorkload();
  const char *Name = getenv("BUG");
  bool Harm = false;
  for (const auto &Bug : Bugs)
    if (Name && !strcmp(Name, Bug.Name))
      Harm = Bug.Commit();
  say(Harm ? "HARM\n" : "FINE\n");
}

#ifdef FUZZED
// Only a fuzzer that is guided by coverage gets to run anything.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char *Data, size_t Size) {
  if (Size < 8 || memcmp(Data, "BACKSTOP", 8) != 0)
    return 0;
  run();
  _exit(0);
}
#else
int main() { run(); }
#endif
