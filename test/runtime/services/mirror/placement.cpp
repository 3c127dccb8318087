// The choice of the origin, and the set of mapped pages, on seeded random input.
//
// RUN: %clangxx_plain -O1 -std=c++20 -I%root -I%root/runtime %s %root/runtime/base/Base.cpp \
// RUN:   %root/runtime/os/linux/Random.cpp %root/runtime/services/mirror/slots/Placement.cpp \
// RUN:   %root/runtime/services/mirror/slots/RangeSet.cpp -o %t && %t

#include "services/mirror/slots/Placement.h"
#include "require.h"
#include "services/mirror/slots/RangeSet.h"

#include <bitset>
#include <memory>
#include <vector>

using namespace backstop;

static constexpr uintptr_t TiB = uintptr_t(1) << 40;

static bool overlaps(Range A, Range B) { return !A.within(B).empty(); }

static void checkOrdinaryProcess(Random &Numbers) {
  const Range Low = {0, TiB}, High = {84 * TiB, 128 * TiB};
  Survey Picture;
  Picture.add(Low, Survey::Writable);
  Picture.add(High, Survey::Stacks);
  uintptr_t Varying = 0;
  const uintptr_t First = Picture.chooseClear(Numbers);
  for (int I = 0; I < 1000; ++I) {
    const uintptr_t Origin = Picture.chooseClear(Numbers);
    REQUIRE(isOrigin(Origin) && !overlaps(regionOf(Origin), Low) &&
            !overlaps(regionOf(Origin), High));
    Varying |= Origin ^ First;
  }
  REQUIRE(std::bitset<64>(Varying).count() >= 38);
}

static void checkScatteredProcess(Random &Numbers) {
  Survey Picture;
  std::vector<Range> Mappings;
  for (int I = 0; I < 8; ++I) {
    const uintptr_t Start = alignDown(Numbers.next() % (127 * TiB), PageSize);
    Mappings.push_back({Start, Start + Numbers.next() % TiB + 1});
    Picture.add(Mappings.back(), I ? Survey::Writable : Survey::Stacks);
  }
  const uintptr_t Origin = Picture.chooseAmongOthers(Numbers);
  REQUIRE(isOrigin(Origin));
  for (Range Served : Mappings)
    for (Range Other : Mappings)
      REQUIRE(!overlaps(slotsOf(Origin, Served), Other));
}

// GCC's ThreadSanitizer leaves no wide range unreserved.
static void checkSanitizedProcess(Random &Numbers) {
  const Range Shadows[] = {{TiB, 32 * TiB}, {48 * TiB, 52 * TiB}};
  const uintptr_t Top = 127 * TiB + Numbers.next() % (TiB / 2);
  const Range Stacks = {Top - TiB / 16, Top};
  Survey Picture;
  Picture.add({TiB / 2, 85 * TiB}, Survey::Reserved);
  Picture.add({87 * TiB - TiB / 2, 127 * TiB - TiB / 2}, Survey::Reserved);
  Picture.add({85 * TiB, 86 * TiB}, Survey::Writable);
  Picture.add({123 * TiB, 124 * TiB}, Survey::Writable);
  Picture.add(Stacks, Survey::Stacks);
  for (Range Shadow : Shadows)
    Picture.add(Shadow, Survey::Accessible);
  const uintptr_t Origin =
      Picture.chooseAmongOthers(Numbers, /*MayTakeReserved=*/true);
  REQUIRE(isOrigin(Origin) && !overlaps(slotsOf(Origin, Stacks), Stacks));
  for (Range Shadow : Shadows)
    REQUIRE(!overlaps({Origin, Origin + 1}, Shadow) &&
            !overlaps(slotsOf(Origin, Stacks), Shadow));
}

static void checkFullProcess(Random &Numbers) {
  Survey Picture;
  Picture.add(UserSpace, Survey::Stacks);
  REQUIRE(!Picture.chooseClear(Numbers) && !Picture.chooseAmongOthers(Numbers));
}

static void checkSet(Random &Numbers) {
  constexpr size_t Size = 200;
  auto Set = std::make_unique<RangeSet>();
  std::bitset<Size + 20> Model;
  auto Draw = [&] {
    const uintptr_t Start = Numbers.next() % Size;
    return Range{Start, Start + 1 + Numbers.next() % 12};
  };
  for (int I = 0; I < 40; ++I) {
    const Range Added = Draw();
    REQUIRE(Set->add(Added));
    for (uintptr_t At = Added.Start; At < Added.End; ++At)
      Model[At] = true;

    const Range Asked = Draw(), Gap = Set->firstGapIn(Asked);
    Range Expected = {Asked.Start, 0};
    while (Expected.Start < Asked.End && Model[Expected.Start])
      ++Expected.Start;
    for (Expected.End = Expected.Start;
         Expected.End < Asked.End && !Model[Expected.End];)
      ++Expected.End;
    REQUIRE(Expected.empty()
                ? Gap.empty()
                : Gap.Start == Expected.Start && Gap.End == Expected.End);
  }
}

static void checkFullSet() {
  auto Set = std::make_unique<RangeSet>();
  for (uintptr_t I = 0; I < RangeSet::Capacity; ++I)
    REQUIRE(Set->add({2 * I, 2 * I + 1}));
  REQUIRE(!Set->add({TiB, TiB + 1}));
  REQUIRE(Set->firstGapIn({TiB, TiB + 1}).empty() &&
          !Set->firstGapIn({0, 1}).empty());
}

int main() {
  Random Numbers(1);
  checkOrdinaryProcess(Numbers);
  checkFullProcess(Numbers);
  checkFullSet();
  for (int I = 0; I < 200; ++I) {
    checkScatteredProcess(Numbers);
    checkSanitizedProcess(Numbers);
    checkSet(Numbers);
  }
}
