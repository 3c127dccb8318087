//===- OptionParser.cpp - The syntax of run-time options ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The table of options holds offsets and no pointers, which every process would
// have to relocate.
//
//===----------------------------------------------------------------------===//

#include "core/OptionParser.h"
#include "core/Output.h"
#include "core/Print.h"
#include "os/Files.h"
#include "os/Memory.h"

namespace backstop {
namespace {

struct Token {
  const char *Start;
  int Length;

  __attribute__((noinline)) bool is(const char *Word) const {
    int I = 0;
    while (I < Length && Start[I] == Word[I])
      ++I;
    return I == Length && !Word[I];
  }
};

enum class OptionType : uint8_t { Bool, Int, String };

/// One entry of Options.def.
struct Option {
  OptionType Type;
  uint16_t Offset;
  const char *Name, *Help;

  /// Calls \p Visit with the option's member of \p Values.
  template <typename Struct, typename Visitor>
  void visit(Struct &Values, Visitor Visit) const {
    const uintptr_t Member = uintptr_t(&Values) + Offset;
    switch (Type) {
    case OptionType::Bool:
      return Visit(*reinterpret_cast<Options::Bool *>(Member));
    case OptionType::Int:
      return Visit(*reinterpret_cast<Options::Int *>(Member));
    case OptionType::String:
      return Visit(*reinterpret_cast<Options::String *>(Member));
    }
  }
};

/// Reads the table in order.
class OptionReader {
public:
  /// Returns false after the last option.
  bool next(Option &Result);

private:
  const char *takeString();

  size_t Index = 0, TextOffset = 0;
};

class Parser {
public:
  Parser(Settings &State, const char *Source, unsigned Depth = 0)
      : State(State), Source(Source), Depth(Depth) {}

  void parse(const char *Text);

private:
  bool readItem(const char *&Cursor);
  void applyItem();
  void assign(const Option &Target);
  void store(bool &Option);
  void store(int &Option);
  void store(const char *&Option);
  void include(const char *Path, bool MayBeMissing);
  [[noreturn]] void reject(const char *Reason);

  Settings &State;
  const char *Source;
  unsigned Depth;
  Token Name = {}, Value = {};
};

} // namespace

const char *OptionReader::takeString() {
  static constexpr char Text[] =
#define BACKSTOP_OPTION(Type, Member, Name, Default, Help) Name "\0" Help "\0"
#include "AllOptions.def"
#undef BACKSTOP_OPTION
      ;
  const char *Result = Text + TextOffset;
  TextOffset += stringLength(Result) + 1;
  return Result;
}

bool OptionReader::next(Option &Result) {
  static constexpr struct {
    OptionType Type;
    uint16_t Offset;
  } Members[] = {
#define BACKSTOP_OPTION(Type, Member, Name, Default, Help)                     \
  {OptionType::Type, offsetof(Options, Member)},
#include "AllOptions.def"
#undef BACKSTOP_OPTION
  };
  constexpr size_t Count = sizeof(Members) / sizeof(*Members);
  static_assert(Count == 42, "Copies of the runtime share their options. Raise "
                             "the version in core/Shared.h with this number.");
  if (Index == Count)
    return false;
  Result = {Members[Index].Type, Members[Index].Offset, takeString(),
            takeString()};
  ++Index;
  return true;
}

static bool isLineEnd(char C) { return C == '\n' || C == '\r'; }

static bool isSeparator(char C) {
  return C == ':' || C == ',' || C == ' ' || C == '\t' || isLineEnd(C);
}

void Parser::reject(const char *Reason) {
  fatal("bad-option",
        "%s: '%.*s' %s\nHINT: BACKSTOP_OPTIONS=help=1 lists the options",
        Source, int(Value.Start + Value.Length - Name.Start), Name.Start,
        Reason);
}

void Parser::store(bool &Option) {
  Option = Value.is("1") || Value.is("yes") || Value.is("true");
  if (!Option && !Value.is("0") && !Value.is("no") && !Value.is("false"))
    reject("needs one of 0, 1, no, yes, false and true");
}

void Parser::store(int &Option) {
  const char *End = Value.Start;
  uint64_t Number = consumeNumber(End, 10);
  if (!Value.Length || Value.Length > 10 || End != Value.Start + Value.Length ||
      Number > INT32_MAX)
    reject("needs a number from 0 to 2147483647");
  if (&Option == &State.Values.ExitCode && Number > 255)
    reject("needs a number from 0 to 255");
  Option = Number;
}

void Parser::store(const char *&Option) {
  Options &Values = State.Values;
  if (&Option == &Values.Color && !Value.is("auto") && !Value.is("always") &&
      !Value.is("never"))
    reject("needs one of auto, always and never");
  const char *Copy = State.keepString(Value.Start, Value.Length);
  if (!Copy || size_t(Value.Length) > MaxLogPath) {
    Value = {Name.Start, Name.Length};
    reject("is too long");
  }
  Option = Copy;
  if (*Copy &&
      (&Option == &Values.Include || &Option == &Values.IncludeIfExists))
    include(Copy, &Option == &Values.IncludeIfExists);
}

void Parser::include(const char *Path, bool MayBeMissing) {
  constexpr unsigned MaxDepth = 8;
  constexpr long Size = 1 << 20;
  if (Depth == MaxDepth)
    reject("is nested too deeply: does the file include itself?");

  long Buffer = os::map(0, Size, PROT_READ | PROT_WRITE);
  char *Text = reinterpret_cast<char *>(Buffer);
  long Length = failed(Buffer) ? Buffer : os::readFile(Path, Text, Size);
  if (!failed(Length)) {
    if (Length == Size - 1)
      reject("names a file of 1 MiB or more");
    if (stringLength(Text) != size_t(Length))
      reject("names a file that is not UTF-8 text");
    const char *AfterMark = skipPrefix(Text, "\xEF\xBB\xBF");
    Parser(State, Path, Depth + 1).parse(AfterMark ? AfterMark : Text);
  } else if (!MayBeMissing || (Length != -ENOENT && Length != -ENOTDIR)) {
    fatal("bad-option", "%s: cannot read '%s': %s", Source, Path,
          describeError(Length));
  }
  os::unmap(Buffer, Size);
}

bool Parser::readItem(const char *&Cursor) {
  for (bool InComment = false; *Cursor; ++Cursor) {
    InComment = (InComment || *Cursor == '#') && !isLineEnd(*Cursor);
    if (!InComment && !isSeparator(*Cursor))
      break;
  }
  if (!*Cursor)
    return false;

  const char *Start = Cursor;
  while (*Cursor && *Cursor != '=' && !isSeparator(*Cursor))
    ++Cursor;
  Name = Value = {Start, int(Cursor - Start)};
  if (*Cursor != '=' || !Name.Length) {
    Value.Length += *Cursor == '=';
    reject("is not of the form name=value");
  }

  Start = ++Cursor;
  if (*Start == '"' || *Start == '\'') {
    Cursor = findOrEnd(Start + 1, *Start);
    Value = {Start + 1, int(Cursor - Start - 1)};
    if (!*Cursor++)
      reject("has no closing quote");
    return true;
  }
  while (*Cursor && !isSeparator(*Cursor))
    ++Cursor;
  Value = {Start, int(Cursor - Start)};
  return true;
}

void Parser::assign(const Option &Target) {
  Target.visit(State.Values, [&](auto &Member) { store(Member); });
}

void Parser::applyItem() {
  OptionReader Table;
  for (Option Each; Table.next(Each);)
    if (Name.is(Each.Name))
      return assign(Each);
  warn("%s: unknown option '%.*s' is ignored", Source, Name.Length, Name.Start);
}

void Parser::parse(const char *Text) {
  while (readItem(Text))
    applyItem();
}

void parseOptions(Settings &State, const char *Text, const char *Source) {
  Parser(State, Source).parse(Text);
}

static constexpr int readDefault(const char *Text, int) {
  int Number = 0;
  for (; *Text; ++Text) {
    if (*Text < '0' || *Text > '9')
      __builtin_trap(); // This is no constant, so it stops the build.
    Number = Number * 10 + (*Text - '0');
  }
  return Number;
}

static constexpr const char *readDefault(const char *Text, const char *) {
  return Text;
}

/// Every process runs this, so the compiler does the reading.
void setDefaultOptions(Settings &State) {
#define BACKSTOP_OPTION(Type, Member, Name, Default, Help)                     \
  constexpr Options::Type Member = readDefault(Default, Options::Type());      \
  State.Values.Member = Member;
#include "AllOptions.def"
#undef BACKSTOP_OPTION
}

static void printOption(const char *Name, const char *Help, const char *Value) {
  print("\t%s\n\t\t- %s (Current Value: %s)\n", Name, Help, Value);
}

static void printOption(const char *Name, const char *Help, int Value) {
  char Digits[16];
  format(Digits, sizeof(Digits), "%d", Value);
  printOption(Name, Help, Digits);
}

void printOptions() {
  print("Available flags for Backstop:\n");
  OptionReader Table;
  for (Option Each; Table.next(Each);)
    Each.visit(options(),
               [&](auto Value) { printOption(Each.Name, Each.Help, Value); });
}

} // namespace backstop
