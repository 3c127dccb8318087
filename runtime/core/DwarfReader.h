//===- DwarfReader.h - Read DWARF's encodings -------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_CORE_DWARFREADER_H
#define BACKSTOP_CORE_DWARFREADER_H

#include "os/Peek.h"

namespace backstop {

enum : uint8_t {
  DW_EH_PE_absptr = 0x00,
  DW_EH_PE_udata4 = 0x03,
  DW_EH_PE_udata8 = 0x04,
  DW_EH_PE_sdata4 = 0x0b,
  DW_EH_PE_sdata8 = 0x0c,
  DW_EH_PE_pcrel = 0x10,
  DW_EH_PE_datarel = 0x30,
};

/// Reads in sequence. After a failure, Ok is false and reads give zero.
struct DwarfReader {
  uintptr_t At;
  /// Whether the memory is known to be readable. If not, each read takes a
  /// system call.
  bool IsTrusted = false;
  bool Ok = true;

  template <typename T> T read() {
    T Value = 0;
    if (IsTrusted && Ok)
      __builtin_memcpy(&Value, reinterpret_cast<const void *>(At), sizeof(T));
    else
      Ok = Ok && peek(At, Value);
    At += sizeof(T);
    return Value;
  }

  uint64_t readLeb(bool IsSigned = false) {
    uint64_t Value = 0;
    for (unsigned Shift = 0; Shift < 64;) {
      uint8_t Byte = read<uint8_t>();
      Value |= uint64_t(Byte & 0x7f) << Shift;
      Shift += 7;
      if (Byte & 0x80)
        continue;
      if (IsSigned && (Byte & 0x40) && Shift < 64)
        Value |= ~uint64_t(0) << Shift;
      break;
    }
    return Value;
  }

  uintptr_t readPointer(uint8_t Encoding) {
    uintptr_t Base = (Encoding & 0x70) == DW_EH_PE_pcrel ? At : 0;
    switch (Encoding & 0x0f) {
    case DW_EH_PE_udata4:
      return Base + read<uint32_t>();
    case DW_EH_PE_sdata4:
      return Base + read<int32_t>();
    case DW_EH_PE_absptr:
    case DW_EH_PE_udata8:
    case DW_EH_PE_sdata8:
      return Base + read<uint64_t>();
    default:
      Ok = false;
      return 0;
    }
  }

  /// Reads the length that opens a record, and returns the record's end.
  uintptr_t readRecordEnd() {
    uint32_t Length = read<uint32_t>();
    Ok = Ok && Length != UINT32_MAX;
    return At + Length;
  }

  void skipBlock() {
    uint64_t Length = readLeb();
    At += Length;
  }
};

} // namespace backstop

#endif // BACKSTOP_CORE_DWARFREADER_H
