// The planners' promises hold on seeded, synthetic memory maps.
//
// RUN: %clangxx_plain -O1 -std=c++20 -DBACKSTOP_DEFINES_BUILTINS -I%root -I%root/runtime %s \
// RUN:   %root/runtime/services/mirror/Layout.cpp %root/runtime/services/mirror/RangeSet.cpp -o %t
// RUN: %t

#include "services/mirror/Layout.h"
#include "Inputs/exercise.h"

using namespace backstop;

namespace {
constexpr size_t Capacity = 4096;
constexpr uintptr_t TiB = uintptr_t(1) << 40;
Range Storage[3][Capacity];
RangeSet Used(Storage[0], Capacity);
Layout Plan = {{Storage[1], Capacity}, {Storage[2], Capacity}};
} // namespace

static uint64_t draw() { return uint64_t(mrand48()) << 32 ^ lrand48(); }

static bool has(const RangeSet &Set, uintptr_t Address) {
  return Set.overlaps({Address, Address + 1});
}

// Against a bitmap.
static void testRangeSet() {
  uint64_t Bits = 0;
  for (int Step = 0; Step < 10000; ++Step) {
    Range R = {draw() % 56, 0};
    R.End = R.Start + draw() % 8;
    uint64_t Mask = (uint64_t(1) << R.End) - (uint64_t(1) << R.Start);
    REQUIRE(Used.overlaps(R) == bool(Bits & Mask));
    bool Add = draw() & 16;
    Add ? Used.add(R) : Used.remove(R);
    Bits = Add ? Bits | Mask : Bits & ~Mask;
    REQUIRE(Used.total() == uintptr_t(__builtin_popcountl(Bits)));
    REQUIRE(Used.end() - Used.begin() ==
            __builtin_popcountl(Bits & ~(Bits << 1)));
  }
  RangeSet Tiny(Storage[0], 1);
  Tiny.add({0, 9});
  Tiny.remove(Range{4, 5});
  REQUIRE(Tiny.overflowed());
}

// If the program can have a stack at \p Address, that has a slot.
static void checkAddress(uintptr_t Address, bool Everywhere) {
  auto IsAvailable = [&](uintptr_t A) {
    return A >= UserSpace.Start && A < UserSpace.End &&
           (Everywhere ? !has(Plan.Shadow, A) && !has(Plan.Fences, A)
                       : has(Used, A));
  };
  if (!IsAvailable(Address))
    return;
  uintptr_t Slot = Plan.Origin + alignDown(Address, 8) / 2;
  REQUIRE(has(Plan.Shadow, Slot + 7) && has(Plan.Shadow, Slot - PageSize));
}

static void checkPlan(bool Everywhere) {
  REQUIRE(Plan.Origin < MirrorSize && Plan.Origin % 64 == 4);
  for (Range R : Plan.Shadow)
    REQUIRE(!Plan.Fences.overlaps(R) && has(Plan.Fences, R.Start - 1) &&
            has(Plan.Fences, R.End));
  const RangeSet *Sets[] = {&Used, &Plan.Shadow, &Plan.Fences};
  for (const RangeSet *Set : Sets)
    for (Range R : *Set) {
      REQUIRE(Set == &Used || !Used.overlaps(R));
      REQUIRE((R.Start | R.End) % PageSize == 0);
      REQUIRE(R.Start >= UserSpace.Start && R.End <= UserSpace.End);
      // Mistakes are at the edges, or at addresses whose slots are.
      const uintptr_t Edges[] = {R.Start - 1, R.Start, R.Start + PageSize - 1,
                                 R.End - 1, R.End};
      for (uintptr_t Edge : Edges) {
        checkAddress(Edge, Everywhere);
        checkAddress(2 * (Edge - Plan.Origin), Everywhere);
      }
    }
}

static void makeMap(int Mappings, unsigned SizeBits) {
  Used.clear();
  for (int I = 0; I < Mappings; ++I) {
    uintptr_t Start = draw() % UserSpace.End;
    uintptr_t Size = 1 + draw() % (uintptr_t(1) << draw() % SizeBits);
    // Some come in pairs that are only a few pages apart.
    for (int Copy = 0; Copy <= I % 2; ++Copy) {
      Used.add(Range{Start, Start + Size}.outerPages().within(UserSpace));
      Start += Size + draw() % (10 * PageSize);
    }
  }
}

static void search(decltype(planWhole) &Planner, bool Everywhere) {
  int Attempts = 0;
  while (!Planner(Used, draw(), Plan))
    REQUIRE(++Attempts < 256);
  checkPlan(Everywhere);
}

int main() {
  srand48(1);
  testRangeSet();

  for (int Round = 0; Round < 600; ++Round) {
    bool Crowded = Round % 50 == 0;
    makeMap(Crowded ? 500 : 1 + Round % 12, Crowded ? 24 : 41);
    if (planWhole(Used, draw(), Plan))
      checkPlan(true);
    search(planAround, true);
    search(planWindows, false);
  }

  // A gap around the size of the mirror. With ASLR off and an unlimited stack,
  // the real one is just short.
  for (long Spare = -2; Spare < 12; ++Spare) {
    Used.clear();
    Used.add({20 * TiB, 21 * TiB});
    Used.add(
        {21 * TiB + MirrorSize + 2 * MirrorGap + Spare * PageSize, 86 * TiB});
    bool Fits = planWhole(Used, draw(), Plan);
    REQUIRE(Fits == (Spare > 6));
    search(Fits ? planWhole : planAround, true);
  }

  // This much has no room for its slots.
  Used.add({30 * TiB, 127 * TiB});
  for (int Round = 0; Round < 100; ++Round)
    REQUIRE(!planAround(Used, draw(), Plan) && !planWhole(Used, draw(), Plan));
  return 0;
}
