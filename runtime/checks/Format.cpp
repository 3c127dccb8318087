//===- Format.cpp - The pointers that printf will follow ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Follows a format to find the argument of each %s and %n.
//
// glibc takes arguments in turn until it meets a "$" or an unknown conversion.
// Then it starts again: it gives each argument the type of its last mention, or
// int if it has none, and fetches them all. A hostile format can exploit any
// difference from that, so this does the same.
//
// No vector register is touched here: they hold printf's arguments.
//
//===----------------------------------------------------------------------===//

#include "checks/Arguments.h"
#include "common/Syscall.h"

#include <limits.h>

using namespace backstop;

namespace {
/// Where an argument is passed.
enum class Class : uint8_t { Integer, Double, LongDouble, None };

constexpr size_t NoArgument = SIZE_MAX;

/// A conversion specification. Arguments are numbered from zero.
struct Conversion {
  size_t Width = NoArgument, Precision = NoArgument, Value = NoArgument;
  Class Type = Class::None;
  /// Whether libc reads through the value, or writes.
  bool IsString = false, IsCount = false;
  /// Whether it makes glibc start again.
  bool Restarts = false;
};

class Parser {
public:
  explicit Parser(const char *Format) : Cursor(Format) {}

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

  const char *Cursor;
  size_t NextInTurn = 0;
};
} // namespace

/// Gives more than INT_MAX for any number that is too large.
size_t Parser::readNumber() {
  size_t Number = 0;
  for (; *Cursor >= '0' && *Cursor <= '9'; ++Cursor)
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
  Result.Restarts = true;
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
  } else if (__GLIBC_PREREQ(2, 38) && consume('w')) {
    consume('f');
    readNumber();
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

bool Parser::next(Conversion &Result) {
  for (; !consume('%'); ++Cursor)
    if (!*Cursor)
      return false;
  Result = {};
  size_t Position = readPosition(Result);
  while (isFlag(*Cursor))
    ++Cursor;
  Result.Width = readAmount(Result);
  if (consume('.'))
    Result.Precision = readAmount(Result);
  bool IsLong = readLength();

  switch (*Cursor ? *Cursor++ : 0) {
  case 'n':
    Result.IsCount = true;
    Result.Type = Class::Integer;
    break;
  case 's':
  case 'S':
    Result.IsString = true;
    [[fallthrough]];
#if __GLIBC_PREREQ(2, 35)
  case 'b':
  case 'B':
#endif
  case 'c':
  case 'C':
  case 'd':
  case 'i':
  case 'o':
  case 'p':
  case 'u':
  case 'x':
  case 'X':
    Result.Type = Class::Integer;
    break;
  case 'a':
  case 'A':
  case 'e':
  case 'E':
  case 'f':
  case 'F':
  case 'g':
  case 'G':
    Result.Type = IsLong ? Class::LongDouble : Class::Double;
    break;
  case '%':
  case 'm':
    return true;
  default:
    Result.Restarts = true;
    return true;
  }
  Result.Value = Position != NoArgument ? Position : NextInTurn++;
  return true;
}

constexpr unsigned Word = 8, IntegerEnd = 6 * Word,
                   VectorEnd = IntegerEnd + 8 * 16;

/// Does what va_arg does, but returns the address of the argument.
static uintptr_t take(ArgumentList &List, Class Type) {
  auto Advance = [](auto &Offset, unsigned Size) {
    return (Offset += Size) - Size;
  };
  if (Type == Class::Integer && List.IntegerOffset < IntegerEnd)
    return List.Registers + Advance(List.IntegerOffset, Word);
  if (Type == Class::Double && List.VectorOffset < VectorEnd)
    return List.Registers + Advance(List.VectorOffset, 16);
  if (Type != Class::LongDouble)
    return Advance(List.Stack, Word);
  List.Stack = alignUp(List.Stack, 16);
  return Advance(List.Stack, 16);
}

static void skipIntegers(ArgumentList &List, size_t Count) {
  for (; Count && List.IntegerOffset < IntegerEnd; --Count)
    List.IntegerOffset += Word;
  List.Stack += Count * Word;
}

static const void *pointerAt(uintptr_t Slot) {
  return *reinterpret_cast<const void *const *>(Slot);
}

/// A position can lie far beyond the stack. What becomes of that is for libc
/// to decide. The probe is that of common/Peek.cpp.
static bool isMapped(uintptr_t Slot) {
  return sys(SYS_rt_sigprocmask, -1, Slot, nullptr, Word) != -EFAULT;
}

/// Checks the pointers of all conversions but the first \p Done. Without memory
/// for the types of all arguments, it parses the format once for each batch.
__attribute__((noinline)) static void checkByPosition(const Checker &Guard,
                                                      const char *Format,
                                                      ArgumentList List,
                                                      size_t Done) {
  constexpr size_t Batch = 64;
  for (size_t First = 0;;) {
    // Sets of this batch's arguments, and the first argument of the next.
    uint64_t Doubles = 0, LongDoubles = 0, Strings = 0, Pointers = 0;
    size_t Following = NoArgument;
    auto Mention = [&](size_t Index, Class Type, const Conversion &Use) {
      if (Index >= First + Batch)
        Following = min(Following, Index);
      if (Index - First >= Batch)
        return;
      uint64_t Bit = uint64_t(1) << (Index - First);
      Doubles = (Doubles & ~Bit) | (Type == Class::Double ? Bit : 0);
      LongDoubles =
          (LongDoubles & ~Bit) | (Type == Class::LongDouble ? Bit : 0);
      Strings |= Use.IsString ? Bit : 0;
      Pointers |= Use.IsString || Use.IsCount ? Bit : 0;
    };
    Parser Conversions(Format);
    Conversion Next;
    for (size_t Count = 0; Conversions.next(Next); ++Count) {
      Mention(Next.Width, Class::Integer, {});
      Mention(Next.Precision, Class::Integer, {});
      Mention(Next.Value, Next.Type, Count >= Done ? Next : Conversion());
    }

    for (size_t I = 0; I < Batch; ++I) {
      if (Following == NoArgument && !(Pointers >> I))
        return;
      uintptr_t Slot = take(List, Doubles >> I & 1       ? Class::Double
                                  : LongDoubles >> I & 1 ? Class::LongDouble
                                                         : Class::Integer);
      if (Pointers >> I & 1 && (!First || isMapped(Slot)))
        Guard.check(pointerAt(Slot), /*IsRead=*/Strings >> I & 1);
    }
    if (Following == NoArgument)
      return;
    skipIntegers(List, Following - First - Batch);
    First = Following;
  }
}

void backstop::checkFormat(const Checker &Guard, const char *Format,
                           const ArgumentList *Arguments) {
  if (!Format || !Arguments)
    return;
  Guard.check(Format);
  ArgumentList List = *Arguments;
  Parser Conversions(Format);
  Conversion Next;
  for (size_t Done = 0; Conversions.next(Next); ++Done) {
    if (Next.Restarts)
      return checkByPosition(Guard, Format, *Arguments, Done);
    skipIntegers(List,
                 (Next.Width != NoArgument) + (Next.Precision != NoArgument));
    if (Next.Type == Class::None)
      continue;
    uintptr_t Slot = take(List, Next.Type);
    if (Next.IsString || Next.IsCount)
      Guard.check(pointerAt(Slot), /*IsRead=*/Next.IsString);
  }
}
