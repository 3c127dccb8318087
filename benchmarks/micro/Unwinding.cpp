//===- Unwinding.cpp - The cost of longjmp and throw ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each iteration builds a stack of the given depth and leaves it in one step.
//
//===----------------------------------------------------------------------===//

#include <benchmark/benchmark.h>

#include <csetjmp>
#include <cstdint>

static std::jmp_buf Landing;
static void (*volatile Leave)();
static volatile int64_t Returned;

[[gnu::noinline]] static void descend(int64_t Depth) {
  if (Depth == 0)
    Leave();
  else
    descend(Depth - 1);
  Returned = Depth; // Never reached, but it keeps the frames.
}

static void longJump(benchmark::State &State) {
  Leave = [] { std::longjmp(Landing, 1); };
  while (State.KeepRunning())
    if (setjmp(Landing) == 0)
      descend(State.range(0));
}
BENCHMARK(longJump)->Name("longjmp")->Arg(1)->Arg(16);

static void throwAndCatch(benchmark::State &State) {
  Leave = [] { throw 1; };
  while (State.KeepRunning()) {
    try {
      descend(State.range(0));
    } catch (int Value) {
      benchmark::DoNotOptimize(Value);
    }
  }
}
BENCHMARK(throwAndCatch)->Name("throw")->Arg(1)->Arg(16);
