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
//===----------------------------------------------------------------------===//

#include "os/Signals.h"
#include "services/checks/Arguments.h"
#include "services/checks/FormatParser.h"

using namespace backstop;
using namespace backstop::formats;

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
/// to decide.
static bool isMapped(uintptr_t Slot) { return os::probeRead(Slot) != -EFAULT; }

/// Checks the pointers of all conversions but the first \p Done. Without memory
/// for the types of all arguments, it parses the format once for each batch.
__attribute__((noinline)) static void checkByPosition(const Checker &Guard,
                                                      const Parser &Format,
                                                      ArgumentList List,
                                                      size_t Done) {
  constexpr size_t Batch = 64;
  for (size_t First = 0;;) {
    // Sets of this batch's arguments, and the first argument of the next.
    uint64_t Doubles = 0, LongDoubles = 0, Strings = 0, Counts = 0;
    size_t Following = NoArgument;
    // No argument can be found from the first of an unknown class onwards.
    size_t Unknown = NoArgument;
    auto Mention = [&](size_t Index, Argument Use, bool IsPending) {
      const Class Type = Use.Type;
      if (Type == Class::Unknown)
        Unknown = min(Unknown, Index);
      if (Index >= First + Batch)
        Following = min(Following, Index);
      if (Index - First >= Batch)
        return;
      uint64_t Bit = uint64_t(1) << (Index - First);
      Doubles = (Doubles & ~Bit) | (Type == Class::Double ? Bit : 0);
      LongDoubles =
          (LongDoubles & ~Bit) | (Type == Class::LongDouble ? Bit : 0);
      Strings |= IsPending && Use.IsString ? Bit : 0;
      Counts |= IsPending && Use.IsCount ? Bit : 0;
    };
    Parser Conversions = Format;
    Conversion Next;
    for (size_t Count = 0; Conversions.next(Next); ++Count) {
      Mention(Next.Width, {}, false);
      Mention(Next.Precision, {}, false);
      for (unsigned I = 0; I < Next.NumValues; ++I)
        Mention(Next.FirstValue + I, Next.Values[I], Count >= Done);
    }

    const uint64_t Pointers = Strings | Counts;
    for (size_t I = 0; I < Batch; ++I) {
      if (First + I >= Unknown || (Following == NoArgument && !(Pointers >> I)))
        return;
      uintptr_t Slot = take(List, Doubles >> I & 1       ? Class::Double
                                  : LongDoubles >> I & 1 ? Class::LongDouble
                                                         : Class::Integer);
      if (Pointers >> I & 1 && (!First || isMapped(Slot)))
        Guard.check(pointerAt(Slot),
                    {bool(Strings >> I & 1), bool(Counts >> I & 1)});
    }
    if (Following == NoArgument)
      return;
    skipIntegers(List, Following - First - Batch);
    First = Following;
  }
}

static void checkConversions(const Checker &Guard, const Parser &Format,
                             const ArgumentList &Arguments) {
  ArgumentList List = Arguments;
  Parser Conversions = Format;
  Conversion Next;
  // glibc may have started again at the first extension. That makes no
  // difference unless a position follows.
  size_t FirstExtension = SIZE_MAX;
  for (size_t Done = 0; Conversions.next(Next); ++Done) {
    if (Next.HasPosition)
      return checkByPosition(Guard, Format, Arguments,
                             min(Done, FirstExtension));
    if (Next.IsExtension)
      FirstExtension = min(FirstExtension, Done);
    skipIntegers(List,
                 (Next.Width != NoArgument) + (Next.Precision != NoArgument));
    for (unsigned I = 0; I < Next.NumValues; ++I) {
      const Argument &Value = Next.Values[I];
      if (Value.Type == Class::Unknown)
        return;
      uintptr_t Slot = take(List, Value.Type);
      if (Value.IsString || Value.IsCount)
        Guard.check(pointerAt(Slot), {Value.IsString, Value.IsCount});
    }
  }
}

void backstop::checkFormat(const Checker &Guard, const char *Format,
                           const ArgumentList *Arguments) {
  if (!Format || !Arguments)
    return;
  Guard.check(Format);
  // The quick pass trusts the standard's meaning of each letter, so it only
  // decides whether the slow one is needed.
  bool IsSuspect = false;
  Checker Trial = Guard;
  Trial.Failed = &IsSuspect;
  checkConversions(Trial, Parser(Format, /*AlwaysAsks=*/false), *Arguments);
  if (IsSuspect)
    checkConversions(Guard, Parser(Format, /*AlwaysAsks=*/true), *Arguments);
}
