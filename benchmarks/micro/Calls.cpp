//===- Calls.cpp - The cost of each kind of call --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The functions have external linkage and feed each result into the next call,
// so the optimiser keeps the calls without any inline assembly, which would
// change what the shadow stack can prove about them.
//
//===----------------------------------------------------------------------===//

#include <benchmark/benchmark.h>

#include <cstdint>

#define KERNEL [[gnu::noinline]] uint64_t

namespace kernels {

using Kernel = uint64_t(uint64_t *Cells, uint64_t Value);

KERNEL pureLeaf(uint64_t *, uint64_t Value) { return Value * 3 + 1; }

// A store at a variable address might hit a return address, so this function
// and all its callers need their checks.
KERNEL storingLeaf(uint64_t *Cells, uint64_t Value) {
  Cells[Value % 8] = Value;
  return Value * 3 + 1;
}

KERNEL nonLeaf(uint64_t *Cells, uint64_t Value) {
  return storingLeaf(Cells, Value) ^ 5;
}

Kernel *volatile Target = storingLeaf;

KERNEL indirectCall(uint64_t *Cells, uint64_t Value) {
  return Target(Cells, Value) ^ 5;
}

KERNEL tailCall(uint64_t *Cells, uint64_t Value) {
  Cells[Value % 4] = 0;
  [[clang::musttail]] return storingLeaf(Cells, Value + 1);
}

KERNEL indirectTailCall(uint64_t *Cells, uint64_t Value) {
  Cells[Value % 4] = 0;
  [[clang::musttail]] return Target(Cells, Value + 1);
}

KERNEL descend(uint64_t *Cells, uint64_t Depth) {
  if (Depth == 0)
    return 1;
  uint64_t Below = descend(Cells, Depth - 1);
  Cells[Below % 8] = Depth;
  return Below + 3;
}

} // namespace kernels

template <kernels::Kernel Function> static void call(benchmark::State &State) {
  uint64_t Cells[8] = {};
  uint64_t Value = State.iterations();
  while (State.KeepRunningBatch(64))
    for (int Call = 0; Call < 64; ++Call)
      Value = Function(Cells, Value);
  benchmark::DoNotOptimize(Value);
  benchmark::DoNotOptimize(Cells);
}
BENCHMARK(call<kernels::pureLeaf>)->Name("call/pure-leaf");
BENCHMARK(call<kernels::storingLeaf>)->Name("call/storing-leaf");
BENCHMARK(call<kernels::nonLeaf>)->Name("call/non-leaf");
BENCHMARK(call<kernels::indirectCall>)->Name("call/indirect");
BENCHMARK(call<kernels::tailCall>)->Name("call/tail");
BENCHMARK(call<kernels::indirectTailCall>)->Name("call/indirect-tail");

// Deep stacks outgrow the return predictor and then the caches, where the
// shadow doubles the footprint.
static void recursion(benchmark::State &State) {
  uint64_t Cells[8] = {};
  while (State.KeepRunning())
    benchmark::DoNotOptimize(kernels::descend(Cells, State.range(0)));
  benchmark::DoNotOptimize(Cells);
  State.SetItemsProcessed(State.iterations() * State.range(0));
}
BENCHMARK(recursion)->Arg(16)->Arg(1024)->Arg(65536);
