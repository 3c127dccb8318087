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

/// Whether \p I jumps to the code with which Linux tests a feature of the
/// processor, until it has patched the answer in.
static bool isFeatureTest(const Program &P, const Instruction &I) {
  if (!P.file().IsKernel || I.Op != Operation::Jump || !I.isDirect())
    return false;
  // In vmlinux that code has no section of its own.
  const Function *Home = P.functionAt(I.Immediate);
  Instruction Test = P.decodeAt(I.Immediate), Yes = P.decodeAt(Test.end()),
              No = P.decodeAt(Yes.end());
  const Function *Own = P.functionAt(I.At);
  return Home && !Home->isRecorded() && Test.Op == Operation::Test &&
         Yes.Op == Operation::Branch && Own->Code.contains(Yes.Immediate) &&
         No.Op == Operation::Jump && No.isDirect() &&
         Own->Code.contains(No.Immediate);
}

Graph::Graph(const Program &P, const Function &F, Throwing Assumed)
    : P(P), F(F), Code(P.decode({std::min(F.entry(), F.Code.End), F.Code.End})),
      IsLabel(Code.size()), IsPad(Code.size()), IsNoReturn(Code.size()) {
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
      IsNoReturn[N] = routine(N).neverReturns();
    else if (I.isDirect())
      if (std::optional<size_t> To = indexOf(I.Immediate))
        IsLabel.set(*To);
  }
  findLandingPads(Assumed);
  if (P.file().IsKernel)
    findDetours();
  Discovery Search(*this);
  do {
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

bool Graph::callsTracer(size_t N) const {
  return Code[N].Op == Operation::Call && P.nameOf(callee(N)) == "__fentry__";
}

bool Graph::isThreadLocalLookup(size_t N) const {
  return callee(N).Import == "__tls_get_addr" ||
         (Code[N].Loads && Code[N].Memory.is(RAX, 0) && N &&
          Code[N - 1].is(Operation::LoadAddress) &&
          Code[N - 1].Memory.IsInImage);
}

bool Graph::runsOffTheEnd(size_t N) const {
  return N + 1 == Code.size() && !IsNoReturn[N] && !endsFlow(Code[N]) &&
         Code[N].Op != Operation::Breakpoint;
}

bool Graph::isExit(size_t N) const {
  const Instruction &I = Code[N];
  if (!I.isJump())
    return I.Op == Operation::Return;
  if (!I.isDirect())
    return !Targets.contains(N);
  return !Range{F.entry(), F.Code.End}.contains(I.Immediate) &&
         !isFeatureTest(P, I);
}

void Graph::findLandingPads(Throwing Assumed) {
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
      if (Assumed == Throwing::LastCall)
        break;
    }
  }
}

/// Describes \p I anew if it is one of the far transfers that Linux's C code
/// has.
static void allowFarTransfer(const Program &P, Instruction &I) {
  std::string Text = P.decoder().print(P.file().bytesAt(I.At), I.At);
  // A far jump leaves the kernel for good.
  if (StringRef(Text).starts_with("ljmp"))
    I.Op = Operation::Trap;
  // An iretq to the next instruction serialises the processor. It loads rsp
  // from the stack.
  if (Text == "iretq") {
    I.Op = Operation::Other;
    I.Writes |= setOf(RSP);
    I.StoresThrough |= setOf(RSP);
  }
}

void Graph::findDetours() {
  for (size_t N = 0; N != Code.size(); ++N) {
    Instruction &I = Code[N];
    auto Add = [&](uint64_t Address) {
      if (std::optional<size_t> To = indexOf(Address)) {
        Detours[N].push_back(*To);
        IsLabel.set(*To);
      }
    };
    for (const auto &[From, To] :
         make_range(P.file().Detours.equal_range(I.At))) {
      Add(To);
      // A static key also turns a jump into a nop.
      if (I.Op == Operation::Jump)
        Add(I.end());
    }
    if (isFeatureTest(P, I)) {
      Instruction Yes = P.decodeAt(P.decodeAt(I.Immediate).end());
      Add(Yes.Immediate);
      Add(P.decodeAt(Yes.end()).Immediate);
    }
    if (I.Op == Operation::Invalid)
      allowFarTransfer(P, I);
  }
}

bool Graph::fallsThrough(size_t N) const {
  return N + 1 != Code.size() && !endsFlow(Code[N]) &&
         // Elsewhere it is a debugger's breakpoint.
         !(Code[N].Op == Operation::Breakpoint && N &&
           (IsLabel[N + 1] || Code[N + 1].Op == Operation::Breakpoint));
}

SmallVector<Edge, 2> Graph::edgesFrom(size_t N, bool AllCallsReturn) const {
  SmallVector<Edge, 2> Edges;
  const Instruction &I = Code[N];
  if (fallsThrough(N) && (AllCallsReturn || !IsNoReturn[N]))
    Edges.push_back({N + 1, Edge::Next});
  if (I.Op == Operation::Call) {
    if (auto Pad = Pads.find(N); Pad != Pads.end())
      Edges.push_back({Pad->second, Edge::Unwind});
  } else if (I.isDirect()) {
    if (std::optional<size_t> To = indexOf(I.Immediate))
      Edges.push_back({*To, Edge::Taken});
  } else if (I.isJump()) {
    if (auto Table = Targets.find(N); Table != Targets.end())
      for (size_t To : Table->second)
        Edges.push_back({To, Edge::Taken});
  }
  if (auto More = Detours.find(N); More != Detours.end())
    for (size_t To : More->second)
      Edges.push_back({To, Edge::Detour});
  return Edges;
}

BitVector Graph::findReachable() const {
  BitVector Reached(Code.size());
  Reached.set(0);
  for (SmallVector<size_t> Work = {0}; !Work.empty();) {
    for (Edge E : edgesFrom(Work.pop_back_val(), /*AllCallsReturn=*/true)) {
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
  return After != Code.size() && !IsNoReturn[N] &&
         Code[After].Op != Operation::Trap &&
         routine(After).Kind != RoutineKind::Tripwire;
}

void Graph::formBlocks() {
  auto Form = [&](size_t First) {
    Block B = {First, First, edgesFrom(First, /*AllCallsReturn=*/false)};
    while (B.Edges.size() == 1 && B.Edges[0].Kind == Edge::Next &&
           !IsLabel[B.Last + 1])
      B.Edges = edgesFrom(++B.Last, /*AllCallsReturn=*/false);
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
  BitVector Reached = findReachable();
  for (auto [N, I] : enumerate(Code))
    if (I.Op == Operation::Return && !Reached[N])
      return N;
  return std::nullopt;
}
