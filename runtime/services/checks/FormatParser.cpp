//===- FormatParser.cpp - The conversions of a printf format --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "services/checks/FormatParser.h"

#include <limits.h>
#include <printf.h>

using namespace backstop;
using namespace backstop::formats;

static bool isDigit(char C) { return C >= '0' && C <= '9'; }

/// Gives more than INT_MAX for any number that is too large.
size_t Parser::readNumber() {
  size_t Number = 0;
  for (; isDigit(*Cursor); ++Cursor)
    if (Number <= INT_MAX)
      Number = 10 * Number + (*Cursor - '0');
  return Number;
}

/// Reads "N$", if it is there.
size_t Parser::readPosition(Conversion &Result) {
  const char *Start = Cursor;
  size_t Number = readNumber();
  if (!Number || !consume('$')) {
    Cursor = Start;
    return NoArgument;
  }
  Result.HasPosition = true;
  return Number <= INT_MAX ? Number - 1 : NoArgument;
}

/// Reads a width or a precision, and returns the argument that holds it.
size_t Parser::readAmount(Conversion &Result) {
  if (!consume('*')) {
    readNumber();
    return NoArgument;
  }
  const char *Start = Cursor;
  size_t Position = readPosition(Result);
  if (Position != NoArgument)
    return Position;
  Cursor = Start;
  return NextInTurn++;
}

/// Returns whether the modifier makes a floating-point value a long double.
bool Parser::readLength() {
  if (consume('l'))
    return consume('l');
  if (consume('L') || consume('q'))
    return true;
  if (consume('h')) {
    consume('h');
  } else if (*Cursor == 'z' || *Cursor == 'Z' || *Cursor == 't' ||
             *Cursor == 'j') {
    ++Cursor;
  }
  return false;
}

static bool isFlag(char C) {
  return C == ' ' || C == '+' || C == '-' || C == '#' || C == '0' ||
         C == '\'' || C == 'I';
}

/// Reads the length modifier and the letter, if they are those of C17 or POSIX.
bool Parser::readStandard(Conversion &Result) {
  Argument &Value = Result.Values[0];
  bool IsLong = readLength();
  switch (*Cursor) {
  case 'n':
    Value.IsCount = true;
    break;
  case 's':
  case 'S':
    Value.IsString = true;
    break;
  case 'c':
  case 'C':
  case 'd':
  case 'i':
  case 'o':
  case 'p':
  case 'u':
  case 'x':
  case 'X':
    break;
  case 'a':
  case 'A':
  case 'e':
  case 'E':
  case 'f':
  case 'F':
  case 'g':
  case 'G':
    Value.Type = IsLong ? Class::LongDouble : Class::Double;
    break;
  case '%':
  case 'm':
    ++Cursor;
    return true;
  default:
    return false;
  }
  ++Cursor;
  Result.NumValues = 1;
  return true;
}

/// Translates one of the types of <printf.h>.
static Argument describe(int Type) {
  const int Base = Type & ~PA_FLAG_MASK;
  if (Type & PA_FLAG_PTR)
    return {Class::Integer, /*IsString=*/false, /*IsCount=*/true};
  if (Base >= PA_LAST)
    return {Class::Unknown};
  if (Base == PA_DOUBLE || Base == PA_FLOAT)
    return {Type & PA_FLAG_LONG_DOUBLE ? Class::LongDouble : Class::Double};
  return {Class::Integer, Base == PA_STRING || Base == PA_WSTRING};
}

/// Has glibc parse a copy of the conversion without its width and precision.
/// The conversion's end is not known, so the copy runs up to the next "%".
__attribute__((noinline)) void Parser::askLibc(const char *Flags,
                                               Conversion &Result) {
  Result.NumValues = 0;
  // These are unknown letters here, but would mean something in the copy.
  if (isFlag(*Cursor) || isDigit(*Cursor) || *Cursor == '.' || *Cursor == '*')
    return;

  constexpr size_t MaxFlags = 8, MaxLength = 28;
  char Copy[MaxLength + sizeof("%d")] = "%";
  size_t Length = 1;
  while (isFlag(*Flags) && Length <= MaxFlags)
    Copy[Length++] = *Flags++;
  while (*Cursor && *Cursor != '%' && Length < MaxLength - 3) {
    if (!isDigit(*Cursor)) {
      Copy[Length++] = *Cursor++;
      continue;
    }
    // However long the N of "wN" is, three digits tell whether it is valid.
    size_t Bits = min<size_t>(readNumber(), 999);
    for (size_t Unit = 100; Unit; Unit /= 10)
      if (Bits >= Unit || Unit == 1)
        Copy[Length++] = char('0' + Bits / Unit % 10);
  }
  // That "%" may be this conversion's letter. If so, the "d" takes no argument.
  const bool EndsAtPercent = *Cursor == '%';
  if (EndsAtPercent) {
    Copy[Length++] = '%';
    Copy[Length++] = 'd';
  }

  int Types[Conversion::MaxValues] = {};
  size_t Count = parse_printf_format(Copy, Conversion::MaxValues, Types);
  if (EndsAtPercent && !Count)
    ++Cursor;
  else if (EndsAtPercent)
    --Count;
  Result.NumValues = min<size_t>(Count, Conversion::MaxValues);
  for (unsigned I = 0; I < Result.NumValues; ++I)
    Result.Values[I] = describe(Types[I]);
  if (Count > Conversion::MaxValues)
    Result.Values[Conversion::MaxValues - 1] = {Class::Unknown};
}

bool Parser::next(Conversion &Result) {
  for (; !consume('%'); ++Cursor)
    if (!*Cursor)
      return false;
  Result = {};
  size_t Position = readPosition(Result);
  const char *Flags = Cursor;
  while (isFlag(*Cursor))
    ++Cursor;
  Result.Width = readAmount(Result);
  if (consume('.'))
    Result.Precision = readAmount(Result);
  const char *Modifier = Cursor;
  Result.IsExtension = !readStandard(Result);
  if (Result.IsExtension || AlwaysAsks) {
    Cursor = Modifier;
    askLibc(Flags, Result);
  }
  Result.FirstValue = Position != NoArgument ? Position : NextInTurn;
  if (Position == NoArgument)
    NextInTurn += Result.NumValues;
  return true;
}
