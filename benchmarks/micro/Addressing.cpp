//===- Addressing.cpp - Ways to address a shadow slot ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Times one recursive function with each form of save and check, for a range of
// distances between a return address and its slot. It needs no plugin and no
// runtime: the functions are assembly, on a stack whose shadow it maps itself.
//
// A name's number is how far short of 1 GiB the distance is. Slots that share
// their low address bits with their own frames, as at 0, tend to be slow.
//
//===----------------------------------------------------------------------===//

#include <benchmark/benchmark.h>

#include <asm/hwcap2.h>
#include <cstdint>
#include <sys/auxv.h>
#include <sys/mman.h>

// tree(Depth) calls itself twice at each level, with a frame of 48 bytes.
asm(R"asm(
.macro kernel name, address, slot, save=save_by_mov, leave=check
  .p2align 6
\name:
  .ifnb \slot
  \address
  \save "\slot"
  .endif
  push %rbx
  sub $32, %rsp
  mov %rdi, (%rsp)
  mov %rdi, %rax
  test %rdi, %rdi
  jz 1f
  dec %rdi
  call \name
  mov %rax, %rbx
  mov (%rsp), %rdi
  dec %rdi
  call \name
  lea 1(%rax,%rbx), %rax
1:add $32, %rsp
  pop %rbx
  .ifnb \slot
  \address
  \leave "\slot"
  .endif
  ret
2:ud2
.endm

.macro save_by_mov slot
  mov (%rsp), %r10
  mov %r10, \slot
.endm
.macro check slot
  mov \slot, %r11
  cmp %r11, (%rsp)
  jne 2f
.endm
.macro overwrite_by_mov slot
  mov \slot, %r11
  mov %r11, (%rsp)
.endm

// The peephole forms of Dang's appendix A.2.4.
.macro save_by_pop slot
  popq \slot
  sub $8, %rsp
.endm
.macro overwrite_by_push slot
  add $8, %rsp
  pushq \slot
.endm
.macro push_and_ret_8 slot
  pushq \slot
  ret $8
.endm

.macro zero_index
  xor %r11d, %r11d
.endm
.macro copy_pointer
  mov %rsp, %r11
.endm
.macro halve_pointer
  mov %rsp, %r11
  shr %r11
.endm

  .pushsection .text
  kernel treeUnprotected
  kernel treeHalved, halve_pointer, "%gs:(%r11)"
  kernel treeCopied, copy_pointer, "%gs:(%r11)"
  kernel treeIndexed, zero_index, "%gs:(%rsp,%r11)"
  kernel treeSegment, , "%gs:(%rsp)"
  kernel treeConstant0, , "-0x40000000(%rsp)"
  kernel treeConstant64, , "-0x40000000+64(%rsp)"
  kernel treeConstant2040, , "-0x40000000+2040(%rsp)"
  kernel treeByMov, halve_pointer, "%gs:(%r11)", leave=overwrite_by_mov
  kernel treeByPop, halve_pointer, "%gs:(%r11)", save_by_pop, overwrite_by_mov
  kernel treeByPush, halve_pointer, "%gs:(%r11)", leave=overwrite_by_push
  kernel treeByRet8, halve_pointer, "%gs:(%r11)", leave=push_and_ret_8

callOnStack:
  push %rbp
  mov %rsp, %rbp
  mov %rdx, %rsp
  call *%rsi
  leave
  ret
  .popsection
)asm");

using Kernel = uint64_t(uint64_t Depth);
extern "C" {
Kernel treeUnprotected, treeHalved, treeCopied, treeIndexed, treeSegment,
    treeConstant0, treeConstant64, treeConstant2040, treeByMov, treeByPop,
    treeByPush, treeByRet8;
uint64_t callOnStack(uint64_t Depth, Kernel *Function, char *StackTop);
}

constexpr uint64_t Distance = 1 << 30;
constexpr uint64_t StackSize = 1 << 16;
constexpr uint64_t Depth = 10;

/// Returns the top of a stack that has memory at Distance below it, or null.
static char *mapStack() {
  void *Start = mmap(nullptr, Distance + StackSize, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (Start == MAP_FAILED)
    return nullptr;
  return static_cast<char *>(Start) + Distance + StackSize;
}

static void sweep(benchmark::State &State, Kernel *Function,
                  bool Halves = false) {
  static char *const Top = mapStack();
  if (!Top || !(getauxval(AT_HWCAP2) & HWCAP2_FSGSBASE)) {
    State.SkipWithError("this needs 1 GiB of address space, and wrgsbase");
    return;
  }
  uint64_t Base = State.range(0) - Distance;
  // This form has the given distance only at the top of the stack. Half of a
  // return address's location is 4 modulo 8.
  if (Halves)
    Base += reinterpret_cast<uint64_t>(Top) / 2 - 4;
  asm volatile("wrgsbase %0" : : "r"(Base));
  constexpr uint64_t Calls = (uint64_t(2) << Depth) - 1;
  while (State.KeepRunningBatch(Calls))
    if (callOnStack(Depth, Function, Top) != Calls / 2)
      State.SkipWithError("the kernel miscounted its calls");
}

static void offsets(benchmark::internal::Benchmark *Family) {
  for (int Offset : {0, 8, 64, 256, 512, 1024, 1536, 2040, 2048, 2560, 3072,
                     3584, 4032, 4096, 6144, 32768, 34816})
    Family->Arg(Offset);
}

// Times are for one call. The halved form is the one that Backstop emits.
BENCHMARK_CAPTURE(sweep, unprotected, treeUnprotected)->Arg(0);
BENCHMARK_CAPTURE(sweep, gs_halved, treeHalved, true)->Apply(offsets);
BENCHMARK_CAPTURE(sweep, gs_copy_of_rsp, treeCopied)->Apply(offsets);
BENCHMARK_CAPTURE(sweep, gs_rsp_indexed, treeIndexed)->Apply(offsets);
BENCHMARK_CAPTURE(sweep, gs_rsp, treeSegment)->Apply(offsets);
BENCHMARK_CAPTURE(sweep, constant, treeConstant0)->Arg(0);
BENCHMARK_CAPTURE(sweep, constant, treeConstant64)->Arg(64);
BENCHMARK_CAPTURE(sweep, constant, treeConstant2040)->Arg(2040);

// The overwriting epilogue as Backstop emits it, and then with each peephole.
BENCHMARK_CAPTURE(sweep, overwrite, treeByMov, true)->Arg(2040);
BENCHMARK_CAPTURE(sweep, overwrite_save_by_pop, treeByPop, true)->Arg(2040);
BENCHMARK_CAPTURE(sweep, overwrite_by_push, treeByPush, true)->Arg(2040);
BENCHMARK_CAPTURE(sweep, overwrite_by_ret_8, treeByRet8, true)->Arg(2040);
