//===- Allocation.cpp - The cost of an allocation and its release ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// In every case, an iteration allocates one object, writes its first byte and
// frees one object. The write makes an allocator pay for the page faults that
// it causes. allocation.py runs the cases under several allocators.
//
//===----------------------------------------------------------------------===//

#include <benchmark/benchmark.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <err.h>
#include <random>
#include <thread>
#include <vector>

static constexpr size_t SmallSize = 64;

static void *use(void *Object) {
  if (!Object)
    errx(1, "ERROR: out of memory");
  *static_cast<char *>(Object) = 1;
  benchmark::DoNotOptimize(Object);
  return Object;
}

static void *allocate(size_t Size) { return use(malloc(Size)); }

namespace {

// Live objects of 16 to 512 bytes, which die in random order.
class Population {
public:
  explicit Population(size_t Count) : Random(Count), Objects(Count) {
    for (void *&Object : Objects)
      Object = allocate(randomSize());
  }
  Population(const Population &) = delete;
  Population &operator=(const Population &) = delete;
  ~Population() {
    for (void *Object : Objects)
      free(Object);
  }

  void replaceOne() {
    void *&Object = Objects[randomBelow(Objects.size())];
    free(Object);
    Object = allocate(randomSize());
  }

private:
  // A division would cost as much as the fastest allocators do.
  size_t randomBelow(size_t Limit) { return (Random() >> 32) * Limit >> 32; }
  size_t randomSize() { return 16 + randomBelow(497); }

  std::linear_congruential_engine<uint64_t, 6364136223846793005, 1, 0> Random;
  std::vector<void *> Objects;
};

} // namespace

static void oneSize(benchmark::State &State) {
  size_t Size = State.range(0);
  while (State.KeepRunning())
    free(allocate(Size));
}
BENCHMARK(oneSize)->Name("size")->RangeMultiplier(4)->Range(16, 4 << 20);

static void newAndDelete(benchmark::State &State) {
  using Object = std::array<char, SmallSize>;
  while (State.KeepRunning())
    delete static_cast<Object *>(use(new Object));
}
BENCHMARK(newAndDelete)->Name("new-delete");

// Allocates many small objects, and then frees them all.
static void batch(benchmark::State &State) {
  std::vector<void *> Objects(State.range(0));
  while (State.KeepRunningBatch(State.range(0))) {
    for (void *&Object : Objects)
      Object = allocate(SmallSize);
    for (void *Object : Objects)
      free(Object);
  }
}
BENCHMARK(batch)->Name("batch")->Arg(100)->Arg(10000)->Arg(100000);

static void live(benchmark::State &State) {
  Population Objects(State.range(0));
  while (State.KeepRunning())
    Objects.replaceOne();
}
BENCHMARK(live)->Name("live")->Arg(1000)->Arg(30000);

// Times one thread of several that each do live/1000. Google Benchmark's own
// threads would do, but its versions disagree on how to combine their times.
static void threads(benchmark::State &State) {
  constexpr size_t Count = 1000;
  std::atomic<int64_t> Ready = 1;
  std::atomic<bool> Done = false;
  std::vector<std::thread> Rivals(State.range(0) - 1);
  for (std::thread &Rival : Rivals)
    Rival = std::thread([&] {
      Population Objects(Count);
      ++Ready;
      while (!Done)
        Objects.replaceOne();
    });
  Population Objects(Count);
  while (Ready < State.range(0))
    std::this_thread::yield();
  while (State.KeepRunning())
    Objects.replaceOne();
  Done = true;
  for (std::thread &Rival : Rivals)
    Rival.join();
}
BENCHMARK(threads)->Name("threads")->Arg(2)->Arg(4)->UseRealTime();

// One thread allocates and another frees, so the slower one sets the pace.
static void remoteFree(benchmark::State &State) {
  constexpr size_t BatchSize = 256;
  std::array<std::array<void *, BatchSize>, 4> Ring;
  std::atomic<size_t> Filled = 0;
  std::atomic<size_t> Emptied = 0;
  std::atomic<bool> Done = false;
  std::thread Consumer([&] {
    while (!Done || Emptied < Filled) {
      if (Emptied == Filled) {
        std::this_thread::yield();
        continue;
      }
      for (void *Object : Ring[Emptied % Ring.size()])
        free(Object);
      ++Emptied;
    }
  });
  size_t Size = State.range(0);
  while (State.KeepRunningBatch(BatchSize)) {
    while (Filled - Emptied == Ring.size())
      std::this_thread::yield();
    for (void *&Object : Ring[Filled % Ring.size()])
      Object = allocate(Size);
    ++Filled;
  }
  Done = true;
  Consumer.join();
}
BENCHMARK(remoteFree)->Name("remote-free")->Arg(64)->Arg(1024)->UseRealTime();
