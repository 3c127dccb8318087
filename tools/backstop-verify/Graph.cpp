//===- Graph.cpp - A function's control flow ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Graph.h"
#include "Discovery.h"

using namespace llvm;
using namespace backstop::verify;

static bool endsFlow(const Instruction &I) {
  return is_contained(
      {Operation::Jump, Operation::Return, Operation::Trap, Operation::Invalid},
      I.Op);
}

Graph::Graph(const Program &P, const Function &F, Doubt MayNotReturn)
    : P(P), F(F), IsPruned(MayNotReturn),
      Code(P.decode({std::min(F.entry(), F.Code.End), F.Code.End})),
      IsLabel(Code.size()), IsPad(Code.size()), IsDeadEnd(Code.size()),
      IsCut(Code.size()) {
  if (Code.empty())
    return;
  // The two instructions of a native entry are no part of the body.
  if (std::optional<size_t> Native = indexOf(F.NativeEntry))
    for (Instruction &I :
         MutableArrayRef(Code).drop_front(*Native).take_front(2)) {
      Instruction Trap;
      Trap.At = I.At;
      Trap.Size = I.Size;
      Trap.Op = Operation::Trap;
      I = Trap;
    }
  for (auto [N, I] : enumerate(Code)) {
    if (I.Op == Operation::Call)
      IsDeadEnd[N] =
          F.HasOpenEnds ? P.neverReturns(callee(N)) : routine(N).neverReturns();
    else if (I.isDirect())
      if (std::optional<size_t> To = indexOf(I.Immediate))
        IsLabel.set(*To);
  }
  findLandingPads();
  Discovery Search(*this);
  do {
    if (MayNotReturn && F.HasOpenEnds)
      prune(MayNotReturn);
    formBlocks();
  } while (Search.addEdges());
}

std::optional<size_t> Graph::indexOf(uint64_t Address) const {
  auto Found = partition_point(
      Code, [&](const Instruction &I) { return I.At < Address; });
  if (Found == Code.end() || Found->At != Address)
    return std::nullopt;
  return Found - Code.begin();
}

const Instruction &Graph::skipMarks(size_t N) const {
  static const Instruction End;
  while (N < Code.size() &&
         (Code[N].Op == Operation::EndBranch || Code[N].Op == Operation::Nop))
    ++N;
  return N < Code.size() ? Code[N] : End;
}

bool Graph::isRealCall(size_t N) const {
  return Code[N].Op == Operation::Call && !routine(N).isInert();
}

bool Graph::isThreadLocalLookup(size_t N) const {
  return callee(N).Import == "__tls_get_addr" ||
         (Code[N].Loads && Code[N].Memory.is(RAX, 0) && N &&
          Code[N - 1].is(Operation::LoadAddress) &&
          Code[N - 1].Memory.IsInImage);
}

bool Graph::runsOffTheEnd(size_t N) const {
  return N + 1 == Code.size() && !IsDeadEnd[N] && !endsFlow(Code[N]) &&
         Code[N].Op != Operation::Breakpoint;
}

bool Graph::isExit(size_t N) const {
  const Instruction &I = Code[N];
  if (!I.isJump())
    return I.Op == Operation::Return;
  if (!I.isDirect())
    return !Targets.contains(N);
  // A block that cannot be reached may be empty, and come last.
  if (F.HasOpenEnds && uint64_t(I.Immediate) == F.Code.End)
    return P.functionAt(F.Code.End) && depth(N).value_or(0) == 0 &&
           !(IsPruned && I.Op == Operation::Branch);
  return !Range{F.entry(), F.Code.End}.contains(I.Immediate);
}

void Graph::findLandingPads() {
  auto Entry = P.file().Frames.find(F.Code.Begin);
  if (Entry == P.file().Frames.end())
    return;
  for (const Handler &H : Entry->second.Handlers) {
    std::optional<size_t> Pad = indexOf(H.LandingPad);
    if (!Pad)
      continue;
    IsPad.set(*Pad);
    IsLabel.set(*Pad);
    size_t N =
        partition_point(
            Code, [&](const Instruction &I) { return I.At < H.Calls.End; }) -
        Code.begin();
    while (N && Code[N - 1].At >= H.Calls.Begin) {
      --N;
      if (!isRealCall(N) || isThreadLocalLookup(N))
        continue;
      Pads[N] = *Pad;
      // Ranges are merged across calls that cannot throw. The last one can.
      if (IsPruned)
        break;
    }
  }
}

bool Graph::fallsThrough(size_t N) const {
  return N + 1 != Code.size() && !(F.HasOpenEnds && IsPad[N + 1]) &&
         !endsFlow(Code[N]) &&
         // Elsewhere it is a debugger's breakpoint.
         !(Code[N].Op == Operation::Breakpoint && N &&
           (IsLabel[N + 1] || Code[N + 1].Op == Operation::Breakpoint));
}

SmallVector<Edge, 2> Graph::edgesFrom(size_t N, bool Unpruned) const {
  SmallVector<Edge, 2> Edges;
  const Instruction &I = Code[N];
  auto Take = [&](size_t To) {
    if (auto Hole = Holes.find({N, To});
        Unpruned || Hole == Holes.end() || !Hole->second)
      Edges.push_back({To, Edge::Taken});
  };
  if (fallsThrough(N) && (Unpruned || !(IsDeadEnd[N] || IsCut[N])))
    Edges.push_back({N + 1, Edge::Next});
  if (I.Op == Operation::Call) {
    if (auto Pad = Pads.find(N); Pad != Pads.end())
      Edges.push_back({Pad->second, Edge::Unwind});
  } else if (I.isDirect()) {
    if (std::optional<size_t> To = indexOf(I.Immediate))
      Take(*To);
  } else if (I.isJump()) {
    if (auto Table = Targets.find(N); Table != Targets.end())
      for_each(Table->second, Take);
  }
  return Edges;
}

BitVector Graph::reach(bool Unpruned) const {
  BitVector Reached(Code.size());
  Reached.set(0);
  for (SmallVector<size_t> Work = {0}; !Work.empty();) {
    for (Edge E : edgesFrom(Work.pop_back_val(), Unpruned)) {
      if (!Reached[E.To])
        Work.push_back(E.To);
      Reached.set(E.To);
    }
  }
  return Reached;
}

size_t Graph::endOfCall(size_t N) const {
  auto TidiesUp = [&](size_t At) {
    const Instruction &I = Code[At];
    bool MovesStack = (I.Op == Operation::Add || I.Op == Operation::Subtract ||
                       I.Op == Operation::LoadAddress) &&
                      I.To.Reg == (isSplit() ? R14 : RSP);
    return MovesStack || I.isPadding() || I.isWipe() ||
           routine(At).Kind == RoutineKind::Resync;
  };
  while (N + 1 != Code.size() && !IsLabel[N + 1] && TidiesUp(N + 1))
    ++N;
  return N;
}

bool Graph::expectsReturn(size_t N) const {
  size_t After = endOfCall(N) + 1;
  return After != Code.size() && !(F.HasOpenEnds && IsLabel[After]) &&
         !IsDeadEnd[N] && Code[After].Op != Operation::Trap &&
         routine(After).Kind != RoutineKind::Tripwire;
}

size_t Graph::skipStub(size_t N) const {
  N = indexOf(skipMarks(N).At).value_or(N);
  if (Code[N].Op == Operation::Jump && Code[N].isDirect())
    N = indexOf(Code[N].Immediate).value_or(N);
  return indexOf(skipMarks(N).At).value_or(N);
}

void Graph::prune(Doubt MayNotReturn) {
  IsCut.reset();
  for (bool &IsPrunedHole : make_second_range(Holes))
    IsPrunedHole = false;
  for (size_t N = 0; N != Code.size(); ++N) {
    if (!isRealCall(N) || IsDeadEnd[N] || !MayNotReturn(callee(N)))
      continue;
    size_t Last = endOfCall(N);
    if (!fallsThrough(Last) || !IsLabel[Last + 1])
      continue;
    IsCut.set(Last);
    IsCut[Last] = reach()[Last + 1];
  }
  // The block for an impossible value is empty, and runs into any other.
  for (auto &[Ends, IsPrunedHole] : Holes) {
    IsPrunedHole = true;
    IsPrunedHole = reach()[skipStub(Ends.second)];
  }
}

void Graph::formBlocks() {
  auto Form = [&](size_t First) {
    Block B = {First, First, edgesFrom(First, /*Unpruned=*/false)};
    while (B.Edges.size() == 1 && B.Edges[0].Kind == Edge::Next &&
           !IsLabel[B.Last + 1])
      B.Edges = edgesFrom(++B.Last, /*Unpruned=*/false);
    return B;
  };
  Blocks.clear();
  BitVector Seen(Code.size());
  Seen.set(0);
  // Each block on the path, and how many of its edges have been followed.
  std::vector<std::pair<Block, size_t>> Path = {{Form(0), 0}};
  while (!Path.empty()) {
    auto &[B, Done] = Path.back();
    if (Done == B.Edges.size()) {
      Blocks.push_back(std::move(B));
      Path.pop_back();
    } else if (size_t To = B.Edges[Done++].To; !Seen[To]) {
      Seen.set(To);
      Path.emplace_back(Form(To), 0);
    }
  }
  std::reverse(Blocks.begin(), Blocks.end());
  BlockOf.assign(Code.size(), Blocks.size());
  for (auto [Number, B] : enumerate(Blocks))
    BlockOf[B.First] = Number;
}

BitVector Graph::findReturning() const {
  BitVector Returning(Code.size());
  for (bool Changed = true; std::exchange(Changed, false);) {
    for (const Block &B : reverse(Blocks)) {
      bool Leads = any_of(B.Edges, [&](Edge E) { return Returning[E.To]; });
      for (size_t N = B.Last + 1; N-- != B.First;) {
        Leads |= isExit(N);
        Changed |= Leads && !Returning[N];
        Returning[N] = Leads;
      }
    }
  }
  return Returning;
}

std::optional<size_t> Graph::findStrayReturn() const {
  if (Code.empty())
    return std::nullopt;
  BitVector Reached = reach(/*Unpruned=*/true);
  for (auto [N, I] : enumerate(Code))
    if (I.Op == Operation::Return && !Reached[N])
      return N;
  return std::nullopt;
}
