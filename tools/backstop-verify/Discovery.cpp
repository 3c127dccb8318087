//===- Discovery.cpp - Find where indirect jumps lead ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Discovery.h"
#include "Dataflow.h"
#include "llvm/Support/Endian.h"

using namespace llvm;
using namespace backstop::verify;

namespace {

struct Value {
  enum : uint8_t {
    Unknown,
    Constant,
    /// An offset from the stack pointer at the entry.
    InFrame,
    /// Somewhere in the table at Number.
    InTable,
    /// Number, plus an entry of Table.
    Entry
  } Kind = Unknown;
  uint8_t EntrySize = 0;
  uint64_t Number = 0, Table = 0;

  bool operator==(const Value &V) const {
    return std::tie(Kind, EntrySize, Number, Table) ==
           std::tie(V.Kind, V.EntrySize, V.Number, V.Table);
  }
  std::optional<int64_t> offset() const {
    return Kind == InFrame && isInt<48>(Number) ? std::optional<int64_t>(Number)
                                                : std::nullopt;
  }
};

struct State {
  std::array<Value, NumRegisters> Registers;
  /// The spilled values that can lead to a table.
  std::map<int64_t, Value> Slots;

  bool meet(const State &Other, unsigned) {
    bool Changed = false;
    for (auto [Ours, Theirs] : zip_equal(Registers, Other.Registers))
      Changed |= keepIfEqual(Ours, Theirs);
    for (auto Slot = Slots.begin(); Slot != Slots.end();) {
      auto Theirs = Other.Slots.find(Slot->first);
      bool Agree =
          Theirs != Other.Slots.end() && Theirs->second == Slot->second;
      Slot = Agree ? std::next(Slot) : Slots.erase(Slot);
      Changed |= !Agree;
    }
    return Changed;
  }
};

} // namespace

class Discovery::Values {
public:
  explicit Values(Discovery &Owner) : Owner(Owner), G(Owner.G) {}

  void step(State &S, size_t N);
  void follow(State &S, size_t N, Edge E) const;
  void check(const State &S, size_t N);

  bool FoundEdge = false;
  /// The indirect jumps that do not go through one known table.
  std::vector<size_t> Unresolved;

private:
  Value add(Value A, Value B) const;
  Value addressOf(const State &S, const Address &A) const;
  Value sourceOf(const State &S, const Instruction &I) const;
  Value resultOf(const State &S, const Instruction &I) const;
  void store(State &S, Value Where, Value What) const;
  bool readTable(size_t Jump, Value Target);

  Discovery &Owner;
  Graph &G;
};

static Value constant(uint64_t Number) { return {Value::Constant, 0, Number}; }

Value Discovery::Values::add(Value A, Value B) const {
  if (A.Kind == Value::Constant)
    std::swap(A, B);
  if (B.Kind != Value::Constant)
    return {};
  if (A.Kind == Value::Entry && !A.Number)
    if (std::optional<size_t> Label = G.indexOf(B.Number))
      Owner.IsOrigin.set(*Label);
  if (A.Kind == Value::Unknown)
    return G.program().file().segmentAt(B.Number) && B.Number >= 256
               ? Value{Value::InTable, 0, B.Number}
               : Value();
  A.Number += B.Number;
  return A;
}

Value Discovery::Values::addressOf(const State &S, const Address &A) const {
  if (A.Segment != SegmentBase::None)
    return {};
  Value Sum = constant(A.Offset);
  if (A.Base != NoRegister)
    Sum = add(S.Registers[A.Base], Sum);
  if (A.Index == NoRegister)
    return Sum;
  // An index that is constant now may not stay so.
  Value Index = A.Scale == 1 ? S.Registers[A.Index] : Value();
  return Sum.Kind == Value::InTable ? Sum : add(Sum, Index);
}

Value Discovery::Values::sourceOf(const State &S, const Instruction &I) const {
  if (I.From.Kind == Operand::Immediate)
    return constant(I.Width == 4 ? uint32_t(I.Immediate) : I.Immediate);
  if (I.From.Kind == Operand::InRegister)
    return I.From.Reg == NoRegister ? Value() : S.Registers[I.From.Reg];
  if (I.From.Kind != Operand::InMemory)
    return {};
  Value Where = addressOf(S, I.Memory);
  if (std::optional<int64_t> Offset = Where.offset()) {
    auto Slot = S.Slots.find(*Offset);
    return Slot == S.Slots.end() ? Value() : Slot->second;
  }
  if (Where.Kind == Value::InTable && (I.AccessSize == 4 || I.AccessSize == 8))
    return {Value::Entry, I.AccessSize, 0, Where.Number};
  return {};
}

Value Discovery::Values::resultOf(const State &S, const Instruction &I) const {
  Value Old = S.Registers[I.To.Reg], Source = sourceOf(S, I);
  if (I.Width != 8 || I.Op == Operation::SignExtend) {
    bool IsWhole = Source.Kind == Value::Entry
                       ? Source.EntrySize == 4 && !Source.Number
                       : I.From.Kind == Operand::Immediate;
    return I.Width >= 4 && IsWhole &&
                   (I.Op == Operation::Move || I.Op == Operation::SignExtend)
               ? Source
               : Value();
  }
  switch (I.Op) {
  case Operation::Move:
    return Source;
  case Operation::LoadAddress:
    return addressOf(S, I.Memory);
  case Operation::Add:
    return add(Old, Source);
  case Operation::Subtract:
    return Source.Kind == Value::Constant ? add(Old, constant(-Source.Number))
                                          : Value();
  default:
    return {};
  }
}

void Discovery::Values::store(State &S, Value Where, Value What) const {
  std::optional<int64_t> Offset = Where.offset();
  if (!Offset)
    return;
  constexpr size_t MaxSlots = 32;
  S.Slots.erase(*Offset);
  if (S.Slots.size() < MaxSlots &&
      (What.Kind == Value::Entry || What.Kind == Value::InTable ||
       (What.Kind == Value::Constant && What.Number >= 256)))
    S.Slots[*Offset] = What;
}

/// Returns whether \p Target is a place in the function.
bool Discovery::Values::readTable(size_t Jump, Value Target) {
  const Binary &File = G.program().file();
  bool HasEntry = false;
  auto Add = [&](uint64_t Address) {
    std::optional<size_t> To = G.indexOf(Address);
    // A table of functions may hold this one.
    if (!To || (Address == G.function().Code.Begin && !Target.Number))
      return Address == G.function().Code.End && Target.Kind == Value::Entry &&
             (Target.Number || !G.program().functionAt(Address) || HasEntry);
    FoundEdge |= Owner.addTarget(Jump, *To);
    Owner.InTable.set(*To);
    HasEntry = true;
    return true;
  };
  if (Target.Kind == Value::Constant)
    Add(Target.Number);
  if (Target.Kind != Value::Entry)
    return HasEntry;
  // A table runs up to whatever else the code refers to.
  uint64_t End = G.program().nextReference(Target.Table);
  for (uint64_t At = Target.Table; At < End; At += Target.EntrySize) {
    ArrayRef<uint8_t> Bytes = File.bytesAt(At);
    if (Bytes.size() < Target.EntrySize)
      break;
    uint64_t Entry = Target.EntrySize == 8
                         ? File.wordAt(At).value_or(0)
                         : int32_t(support::endian::read32le(Bytes.data()));
    if (!Add(Entry + Target.Number))
      break;
  }
  return HasEntry;
}

void Discovery::Values::step(State &S, size_t N) {
  const Instruction &I = G[N];
  Value &Stack = S.Registers[RSP];
  // Paths that meet before a jump can each bring a table of their own.
  if (I.Op == Operation::Jump && !I.isDirect())
    readTable(N, sourceOf(S, I));
  if (I.Op == Operation::Call) {
    // A constant that is used afterwards has been preserved.
    for (auto [R, V] : enumerate(S.Registers))
      if (G.routine(N).changes() & setOf(Register(R)) &&
          (R == RAX || V.Kind != Value::Constant))
        V = {};
    return;
  }
  if (I.is(Operation::Exchange) && popcount(I.Writes) == 2) {
    std::swap(S.Registers[countr_zero(I.Writes)],
              S.Registers[Log2_32(I.Writes)]);
    return;
  }

  Value Result, Top = Stack;
  if (I.Op == Operation::Push) {
    Top = add(Stack, constant(-8));
    store(S, Top, sourceOf(S, I));
  } else if (I.Op == Operation::Pop || I.Op == Operation::Leave) {
    Value From = S.Registers[I.Op == Operation::Pop ? RSP : RBP];
    Top = add(From, constant(8));
    if (auto Slot = S.Slots.find(From.offset().value_or(INT64_MAX));
        Slot != S.Slots.end())
      Result = Slot->second;
  } else if (I.Stores) {
    store(S, addressOf(S, I.Memory),
          I.is(Operation::Move) ? sourceOf(S, I) : Value());
  } else if (I.To.Reg != NoRegister) {
    Result = resultOf(S, I);
  }
  for (auto [R, V] : enumerate(S.Registers))
    if (I.Writes & setOf(Register(R)))
      V = R == I.To.Reg ? Result : Value();
  if (I.Op >= Operation::Push && I.Op <= Operation::Leave && I.To.Reg != RSP)
    Stack = Top;
}

void Discovery::Values::follow(State &S, size_t N, Edge E) const {
  if (E.Kind != Edge::Unwind)
    return;
  const auto &Pushed =
      G.program().file().Frames.at(G.function().Code.Begin).PushedArguments;
  Value &Stack = S.Registers[G.isSplit() ? R14 : RSP];
  if (auto After = Pushed.upper_bound(G[N].At); After != Pushed.begin())
    Stack = add(Stack, constant(std::prev(After)->second));
}

void Discovery::Values::check(const State &S, size_t N) {
  const Instruction &I = G[N];
  Graph::Offsets &Out = G.Frame[N];
  Out.Depth = S.Registers[RSP].offset();
  if (!Out.Depth && G.isSplit())
    Out.Depth = S.Registers[R14].offset();
  Out.Place = addressOf(S, I.Memory).offset();
  if (I.Op == Operation::Jump && !I.isDirect() && !I.Memory.IsInImage &&
      !readTable(N, sourceOf(S, I)))
    Unresolved.push_back(N);
}

bool Discovery::addTarget(size_t Jump, size_t To) {
  std::vector<size_t> &Known = G.Targets[Jump];
  auto Place = lower_bound(Known, To);
  if (Place != Known.end() && *Place == To)
    return false;
  Known.insert(Place, To);
  G.IsLabel.set(To);
  return true;
}

static bool isTripwire(const Graph &G, size_t N) {
  return G[N].Op == Operation::Trap ||
         G.routine(N).Kind == RoutineKind::Tripwire;
}

/// The instructions whose address is taken, other than by a known table.
std::vector<size_t> Discovery::findLooseLabels() const {
  std::vector<size_t> Labels;
  auto Add = [&](uint64_t Address) {
    std::optional<size_t> N = G.indexOf(Address);
    if (N && *N && !InTable[*N] && !isTripwire(G, *N))
      Labels.push_back(*N);
  };
  const Program &P = G.program();
  for_each(P.storedPointersInto(G.function().Code), Add);
  for (auto [N, I] : enumerate(G.code())) {
    bool IsForCallee = N + 1 != G.code().size() &&
                       uint64_t(I.Memory.Offset) == G[N + 1].end() &&
                       G[N + 1].Op == Operation::Call;
    // The large code model finds its tables from an instruction's own address.
    if (I.Op == Operation::LoadAddress && I.Memory.IsInImage && !IsForCallee &&
        uint64_t(I.Memory.Offset) != I.At)
      Add(I.Memory.Offset);
    if (I.Op == Operation::Move && I.From.Kind == Operand::Immediate &&
        !P.file().IsPositionIndependent)
      Add(I.Immediate);
  }
  return Labels;
}

/// The starts of the code that nothing is known to lead to.
std::vector<size_t> Discovery::findOrphans() const {
  BitVector Reached = G.findReachable();
  std::vector<size_t> Orphans, Labelled;
  bool IsEntered = false;
  for (auto [N, I] : enumerate(G.code())) {
    if (!IsEntered && I.isPadding())
      continue;
    if (!Reached[N] && !IsEntered && !G.IsPad[N] && !isTripwire(G, N))
      (G.IsLabel[N] ? Labelled : Orphans).push_back(N);
    IsEntered = G.fallsThrough(N) && !G.IsNoReturn[N];
  }
  return Orphans.empty() ? Labelled : Orphans;
}

/// Each of \p Jumps is a tail call, or else may lead to any label.
bool Discovery::guessTargets(ArrayRef<size_t> Jumps) {
  auto HasFrame = [&](size_t N) { return G.depth(N).value_or(-1) < 0; };
  std::vector<size_t> Labels = findLooseLabels();
  // Without a frame, only labels that nothing else explains suggest a goto.
  bool AllAreGotos = any_of(Labels, [&](size_t N) { return !IsOrigin[N]; }) &&
                     none_of(Jumps, HasFrame);
  append_range(Labels, findOrphans());
  bool Found = false;
  for (size_t Jump : Jumps) {
    // __builtin_longjmp leaves for another frame, and not as an exit does.
    if (Jump && G[Jump - 1].is(Operation::Move) && G[Jump - 1].Loads &&
        G[Jump - 1].To.Reg == RSP && !G.isSplit()) {
      G.Targets.try_emplace(Jump);
      continue;
    }
    if (!HasFrame(Jump) && !G.Targets.contains(Jump) &&
        (!AllAreGotos || G.depth(Jump) != 0))
      continue;
    for (size_t To : Labels)
      Found |= addTarget(Jump, To);
    if (!G.Targets.contains(Jump) && G.depth(Jump))
      for (size_t To : InTable.set_bits())
        Found |= addTarget(Jump, To);
  }
  return Found;
}

bool Discovery::addEdges() {
  State Entry;
  Entry.Registers[G.isSplit() ? R14 : RSP].Kind = Value::InFrame;
  G.Frame.assign(G.code().size(), {});
  Values Analysis(*this);
  solve(G, Analysis, Entry);
  return Analysis.FoundEdge ||
         (!Analysis.Unresolved.empty() && guessTargets(Analysis.Unresolved));
}
