//===- Decoder.h - Decode machine code --------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The one user of LLVM's disassembler.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_VERIFY_DECODER_H
#define BACKSTOP_VERIFY_DECODER_H

#include "Instruction.h"
#include "llvm/ADT/ArrayRef.h"

#include <memory>
#include <string>

namespace backstop::verify {

class Decoder {
public:
  Decoder();
  ~Decoder();

  /// Bytes that make no instruction give an invalid one, of one byte.
  Instruction decode(llvm::ArrayRef<uint8_t> Bytes, uint64_t At) const;

  /// Returns the instruction in AT&T syntax, with single spaces.
  std::string print(llvm::ArrayRef<uint8_t> Bytes, uint64_t At) const;

private:
  class Tables;
  std::unique_ptr<Tables> X86;
};

} // namespace backstop::verify

#endif // BACKSTOP_VERIFY_DECODER_H
