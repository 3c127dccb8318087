//===- Record.h - What is known of one slot ---------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_FREEGUARD_RECORD_H
#define BACKSTOP_MECHANISMS_FREEGUARD_RECORD_H

#include "arch/x86_64/CPU.h"
#include "arch/x86_64/Vector.h"
#include "mechanisms/freeguard/Canary.h"
#include "services/heap/Misuse.h"

namespace backstop::freeguard {

/// A record is zero if its slot was never used. A freed slot keeps its size and
/// family, for reports. The slot's heap writes the record, and other threads
/// only turn a live record into a remote one.
class Record {
public:
  static Record live(size_t Size, heap::Family From) {
    return Record(Size << SizeShift | uint32_t(From) << FamilyShift | LiveBit |
                  Size % 8 * 8);
  }
  Record freed() const {
    return Record(Bits & ~(LiveBit | RemoteBit | HeldBit));
  }
  /// A held record is that of a slot which is freed and wiped, and which waits
  /// for a sweep.
  Record held() const { return Record(freed().Bits | HeldBit); }
  /// A remote record is one that another thread has freed, and that its heap
  /// has not yet taken back.
  Record remote() const { return Record((Bits & ~LiveBit) | RemoteBit); }

  bool wasUsed() const { return Bits; }
  bool isLive() const { return Bits & LiveBit; }
  bool isLiveFrom(heap::Family From) const {
    return (Bits & (LiveBit | FamilyMask)) ==
           (LiveBit | uint32_t(From) << FamilyShift);
  }
  /// Returns the bits in which the canary in \p Slot, whose seed is \p Seed, is
  /// wrong. Unless the slot is live it reads \p Steady instead, without a
  /// branch, and returns zero.
  Canary findDamage(uintptr_t Slot, uint64_t Seed,
                    const uint64_t &Steady) const {
    static_assert(LiveBit == 1 << 7);
    uint64_t Address = Slot + size();
    Canary Expected = arch::rotateRight(patternOf(Seed), Bits);
    arch::replaceUnlessBit7(Bits, Address, Expected, Steady);
    return loadCanary(Address) ^ Expected;
  }
  bool isRemote() const { return Bits & RemoteBit; }

  /// Returns a bit for each of the 64 records from this one on that is held.
  uint64_t findHeld() const { return arch::gatherBits<HeldShift>(&Bits); }

  /// This is quicker than describe(), but is wrong for a remote record.
  size_t size() const { return Bits >> SizeShift; }
  heap::ObjectInfo describe(uintptr_t Slot) const {
    return {Slot, freed().size(),
            heap::Family((Bits & FamilyMask) >> FamilyShift)};
  }

  Record load() const {
    return Record(__atomic_load_n(&Bits, __ATOMIC_ACQUIRE));
  }
  void store(Record New) {
    __atomic_store_n(&Bits, New.Bits, __ATOMIC_RELAXED);
  }
  bool replace(Record Old, Record New) {
    return __atomic_compare_exchange_n(&Bits, &Old.Bits, New.Bits, false,
                                       __ATOMIC_SEQ_CST, __ATOMIC_RELAXED);
  }

private:
  explicit Record(uint32_t Bits) : Bits(Bits) {}

  /// The lowest six bits say how far the canary's pattern is rotated.
  static constexpr uint32_t HeldShift = 6, HeldBit = 1 << HeldShift;
  static constexpr uint32_t LiveBit = 0x80, SizeShift = 10;
  static constexpr uint32_t FamilyShift = 8, FamilyMask = 3 << FamilyShift;
  static constexpr uint32_t RemoteBit = 1U << 31;
  uint32_t Bits;
};

} // namespace backstop::freeguard

#endif // BACKSTOP_MECHANISMS_FREEGUARD_RECORD_H
