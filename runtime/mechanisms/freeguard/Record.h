//===- Record.h - What is known of one slot ---------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_FREEGUARD_RECORD_H
#define BACKSTOP_MECHANISMS_FREEGUARD_RECORD_H

#include "arch/x86_64/CPU.h"
#include "services/heap/Misuse.h"

namespace backstop::freeguard {

/// A record is zero if its slot was never used. A freed slot keeps its size and
/// family, for reports. The slot's heap writes the record, and other threads
/// only turn a live record into a remote one.
class Record {
public:
  static Record live(size_t Size, heap::Family From) {
    return Record(Size << SizeShift | LiveBit | uint32_t(From));
  }
  Record freed() const { return Record(Bits & ~(LiveBit | RemoteBit)); }
  /// A remote record is one that another thread has freed, and that its heap
  /// has not yet taken back.
  Record remote() const { return Record((Bits & ~LiveBit) | RemoteBit); }

  bool wasUsed() const { return Bits; }
  bool isLive() const { return Bits & LiveBit; }
  bool isLiveFrom(heap::Family From) const {
    return uint8_t(Bits) == (LiveBit | uint8_t(From));
  }
  /// Returns \p Then if the slot is live, and otherwise \p Else, without a
  /// branch.
  uintptr_t ifLive(uintptr_t Then, uintptr_t Else) const {
    static_assert(LiveBit == 1 << 7);
    return arch::selectByBit7(Bits, Then, Else);
  }
  bool isRemote() const { return Bits & RemoteBit; }

  /// This is quicker than describe(), but is wrong for a remote record.
  size_t size() const { return Bits >> SizeShift; }
  heap::ObjectInfo describe(uintptr_t Slot) const {
    return {Slot, freed().size(), heap::Family(Bits & FamilyMask)};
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

  static constexpr uint32_t FamilyMask = 3, LiveBit = 0x80, SizeShift = 8;
  static constexpr uint32_t RemoteBit = 1U << 31;
  uint32_t Bits;
};

} // namespace backstop::freeguard

#endif // BACKSTOP_MECHANISMS_FREEGUARD_RECORD_H
