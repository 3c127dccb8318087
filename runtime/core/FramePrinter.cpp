//===- FramePrinter.cpp - Frames in the sanitizers' format ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// llvm-symbolizer answers each `"module" 0xoffset` with two lines for every
// inlined frame, "function" and "file:line:column", and then an empty line.
// Addresses whose answer is missing or cut short are printed without symbols.
//
//===----------------------------------------------------------------------===//

#include "core/FramePrinter.h"
#include "core/Module.h"
#include "core/Output.h"
#include "core/Print.h"
#include "core/Symbolizer.h"

namespace backstop {

constexpr size_t LocationSize = MaxPath + 256;

void FramePrinter::add(uintptr_t Pc) {
  if (Count == MaxAddresses)
    return;
  Address &Entry = Addresses[Count++];
  Entry = {Pc, nullptr, nullptr, 0};
  Module Owner;
  if (!Owner.findCode(Pc) || QueriesUsed == sizeof(Queries))
    return;
  char Path[MaxPath];
  Owner.getPath(Path, sizeof(Path));
  char Quote = *findOrEnd(Path, '"') ? '\'' : '"';
  char *Query = Queries + QueriesUsed;
  if (!format(Query, sizeof(Queries) - QueriesUsed, "%c%s%c 0x%zx", Quote, Path,
              Quote, Owner.offsetOf(Pc)))
    return;
  QueriesUsed += stringLength(Query) + 1;
  Argv[FixedArguments + QueryCount++] = Query;
  Entry.Path = Query + 1;
  Entry.PathLength = stringLength(Path);
}

/// Splits the answer at \p Cursor into terminated lines and moves past it.
/// Returns null if it is incomplete.
static const char *takeAnswer(char *&Cursor) {
  char *Start = Cursor;
  for (unsigned Lines = 0;; ++Lines) {
    size_t Length = findOrEnd(Cursor, '\n') - Cursor;
    if (!Cursor[Length])
      return nullptr;
    Cursor[Length] = '\0';
    Cursor += Length + 1;
    if (!Length)
      return Lines && Lines % 2 == 0 ? Start : nullptr;
  }
}

void FramePrinter::symbolize() {
  if (!QueryCount)
    return;
  Argv[0] = "llvm-symbolizer";
  Argv[1] = "--inlines";
  Argv[2] = "--demangle";
  Argv[FixedArguments + QueryCount] = nullptr;
  runSymbolizer(Argv, Answers, sizeof(Answers));
  char *Cursor = Answers;
  for (unsigned I = 0; I < Count; ++I)
    if (Addresses[I].Path)
      Addresses[I].Answer = takeAnswer(Cursor);
}

/// Applies strip_path_prefix to the first \p Length characters of \p Path.
static const char *stripPrefix(const char *Path, size_t Length) {
  const char *Prefix = options().StripPathPrefix;
  for (size_t I = 0; I + stringLength(Prefix) <= Length; ++I)
    if (const char *Rest = skipPrefix(Path + I, Prefix))
      return Rest;
  return Path;
}

/// Describes the inlined frame at \p Answer, which may be null, and returns the
/// next one or null. \p Function becomes null if it is unknown.
const char *FramePrinter::describe(const Address &Entry, const char *Answer,
                                   const char *&Function,
                                   char *Location) const {
  const char *Source = Answer ? Answer + stringLength(Answer) + 1 : "??";
  size_t Length = stringLength(Source);
  const char *Next =
      Answer && Source[Length + 1] ? Source + Length + 1 : nullptr;
  Function = Answer && !stringsEqual(Answer, "??") ? Answer : nullptr;

  // Zero stands for an unknown column or line. Without a line, the offset in
  // the module says more than the file does.
  auto EndsInZero = [&] {
    return Length > 2 && skipPrefix(Source + Length - 2, ":0");
  };
  if (EndsInZero())
    Length -= 2;
  Module Owner;
  if (!EndsInZero() && !skipPrefix(Source, "??")) {
    const char *Shown = stripPrefix(Source, Length);
    format(Location, LocationSize, "%.*s", int(Source + Length - Shown), Shown);
  } else if (Entry.Path && Owner.findCode(Entry.Pc)) {
    const char *Shown = stripPrefix(Entry.Path, Entry.PathLength);
    char Id[65];
    Owner.getBuildId(Id, sizeof(Id));
    format(Location, LocationSize, "(%.*s+0x%zx)%s%s%s",
           int(Entry.Path + Entry.PathLength - Shown), Shown,
           Owner.offsetOf(Entry.Pc), *Id ? " (BuildId: " : "", Id,
           *Id ? ")" : "");
  } else {
    format(Location, LocationSize, "(<unknown module>)");
  }
  return Next;
}

void FramePrinter::printStack(unsigned First, unsigned Last) const {
  bool Color = First < Last && Addresses[First].Answer && useColor();
  unsigned Number = 0;
  for (unsigned I = First; I < Last; ++I) {
    const char *Answer = Addresses[I].Answer;
    void *Pc = reinterpret_cast<void *>(Addresses[I].Pc);
    do {
      const char *Function;
      char Location[LocationSize];
      Answer = describe(Addresses[I], Answer, Function, Location);
      if (Function)
        print("    #%u %p in %-s%s%-s %s\n", Number++, Pc,
              Color ? "\033[1;32m" : "", Function, Color ? "\033[0m" : "",
              Location);
      else
        print("    #%u %p %s\n", Number++, Pc, Location);
    } while (Answer);
  }
  print("\n");
}

void FramePrinter::summarize(unsigned Index, char *Text, size_t Size) const {
  const char *Function;
  char Location[LocationSize];
  describe(Addresses[Index], Addresses[Index].Answer, Function, Location);
  formatMessage(Text, Size, "%s%s%s", Location, Function ? " in " : "",
                Function ? Function : "");
}

} // namespace backstop
