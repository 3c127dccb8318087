//===- Graph.h - A function's control flow ----------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Machine code does not say where an indirect jump leads, nor which calls can
// throw. Discovery.cpp works out the first, and the graph's user chooses what
// to assume about the second.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_VERIFY_GRAPH_H
#define BACKSTOP_VERIFY_GRAPH_H

#include "Program.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/DenseMap.h"

namespace backstop::verify {

struct Edge {
  /// The index of the instruction that the edge leads to.
  size_t To;
  enum : uint8_t { Next, Taken, Unwind, Detour } Kind;
};

struct Block {
  size_t First, Last;
  llvm::SmallVector<Edge, 2> Edges;
};

/// The range of a landing pad ends in a call that can throw, but may also cover
/// calls that cannot. This says which of them get an edge to the pad.
enum class Throwing : uint8_t { EveryCall, LastCall };

class Graph {
public:
  Graph(const Program &P, const Function &F, Throwing Assumed);

  const Program &program() const { return P; }
  const Function &function() const { return F; }
  bool isSplit() const { return F.applied(Mechanism::SplitStack).has_value(); }

  /// Returns the code from the function's entry on. Instructions are named by
  /// their index.
  llvm::ArrayRef<Instruction> code() const { return Code; }
  const Instruction &operator[](size_t N) const { return Code[N]; }
  std::optional<size_t> indexOf(uint64_t Address) const;
  /// The first instruction from \p N on that is not endbr64 or a nop.
  const Instruction &skipMarks(size_t N) const;

  /// Returns the blocks that are reached, in reverse postorder.
  llvm::ArrayRef<Block> blocks() const { return Blocks; }
  size_t blockAt(size_t N) const { return BlockOf[N]; }

  Routine routine(size_t N) const { return P.routineOf(Code[N]); }
  Callee callee(size_t N) const { return P.calleeOf(Code, N); }
  /// Whether \p N is a call that runs more than one of the runtime's stubs.
  bool isRealCall(size_t N) const;
  /// Whether \p N is the hook of -mfentry, which comes before all protection.
  bool callsTracer(size_t N) const;
  /// Whether the call at \p N looks up a thread-local variable. The linker
  /// wants to find that just as the ABI has it.
  bool isThreadLocalLookup(size_t N) const;
  /// Whether control goes on from \p N to whatever lies behind the function.
  bool runsOffTheEnd(size_t N) const;
  /// Whether \p N is a return or a tail call.
  bool isExit(size_t N) const;
  /// Whether the call at \p N is followed by code that is meant for it.
  bool expectsReturn(size_t N) const;
  /// The instructions that can lead to an exit.
  llvm::BitVector findReturning() const;
  /// A return that nothing leads to, even if all calls come back.
  std::optional<size_t> findStrayReturn() const;

  /// Where the stack pointer is before \p N, relative to where it was at the
  /// entry. With the split stack, this is about the data stack.
  std::optional<int64_t> depth(size_t N) const { return Frame[N].Depth; }
  /// Where the address that \p N names is, relative to the same point.
  std::optional<int64_t> place(size_t N) const { return Frame[N].Place; }

private:
  friend class Discovery;
  struct Offsets {
    std::optional<int64_t> Depth, Place;
  };

  void findLandingPads(Throwing Assumed);
  void findDetours();
  bool fallsThrough(size_t N) const;
  /// With \p AllCallsReturn, even a call that is known not to return has an
  /// edge to the next instruction.
  llvm::SmallVector<Edge, 2> edgesFrom(size_t N, bool AllCallsReturn) const;
  /// Returns the instructions that are reached if all calls return.
  llvm::BitVector findReachable() const;
  /// The last instruction of what tidies up after the call at \p N.
  size_t endOfCall(size_t N) const;
  void formBlocks();

  const Program &P;
  const Function &F;
  std::vector<Instruction> Code;
  /// The targets of jumps and the landing pads.
  llvm::BitVector IsLabel, IsPad;
  /// The calls of the runtime's routines that do not return.
  llvm::BitVector IsNoReturn;
  /// Maps each call that may throw to its landing pad.
  llvm::DenseMap<size_t, size_t> Pads;
  /// Maps each indirect jump to its targets. One that is not listed leaves the
  /// function.
  llvm::DenseMap<size_t, std::vector<size_t>> Targets;
  /// Maps an instruction of a kernel to the places that it can go on at,
  /// besides those that it names.
  llvm::DenseMap<size_t, llvm::SmallVector<size_t, 2>> Detours;
  std::vector<Block> Blocks;
  std::vector<size_t> BlockOf;
  std::vector<Offsets> Frame;
};

} // namespace backstop::verify

#endif // BACKSTOP_VERIFY_GRAPH_H
