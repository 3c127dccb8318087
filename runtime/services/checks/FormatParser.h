//===- FormatParser.h - The conversions of a printf format ------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Knows the conversions of C17. What any other one takes depends on the glibc
// that runs, and on what the program has registered, so glibc is asked.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SERVICES_CHECKS_FORMATPARSER_H
#define BACKSTOP_SERVICES_CHECKS_FORMATPARSER_H

#include "base/Base.h"

#pragma GCC visibility push(hidden)

namespace backstop::formats {

/// Where an argument is passed. Only the program knows that of a type that it
/// has registered.
enum class Class : uint8_t { Integer, Double, LongDouble, Unknown };

struct Argument {
  Class Type = Class::Integer;
  /// Whether libc reads through the value, or writes.
  bool IsString = false, IsCount = false;
};

constexpr size_t NoArgument = SIZE_MAX;

/// A conversion specification. Arguments are numbered from zero.
struct Conversion {
  static constexpr unsigned MaxValues = 8;

  size_t Width = NoArgument, Precision = NoArgument, FirstValue = NoArgument;
  /// Only a conversion that the program has registered takes more than one.
  unsigned NumValues = 0;
  Argument Values[MaxValues];
  /// Whether it holds a "$".
  bool HasPosition = false;
  /// Whether it is none of the standard ones.
  bool IsExtension = false;
};

class Parser {
public:
  /// A program may redefine even a standard conversion. \p AlwaysAsks heeds
  /// that, and is slow.
  Parser(const char *Format, bool AlwaysAsks)
      : Cursor(Format), AlwaysAsks(AlwaysAsks) {}

  /// Returns false at the end of the format.
  bool next(Conversion &Result);

private:
  bool consume(char Wanted) {
    bool IsThere = *Cursor == Wanted;
    Cursor += IsThere;
    return IsThere;
  }
  size_t readNumber();
  size_t readPosition(Conversion &Result);
  size_t readAmount(Conversion &Result);
  bool readLength();
  bool readStandard(Conversion &Result);
  void askLibc(const char *Flags, Conversion &Result);

  const char *Cursor;
  size_t NextInTurn = 0;
  const bool AlwaysAsks;
};

} // namespace backstop::formats

#pragma GCC visibility pop

#endif // BACKSTOP_SERVICES_CHECKS_FORMATPARSER_H
