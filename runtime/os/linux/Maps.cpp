//===- Maps.cpp - The process's memory map --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Parses lines of the form "start-end perms offset device inode   name".
//
//===----------------------------------------------------------------------===//

#include "os/Maps.h"
#include "os/Files.h"

namespace backstop {

MapsReader::MapsReader(bool Detailed) { open(Detailed); }

void MapsReader::open(bool Detailed) {
  // /proc/self is the main thread, whose map reads as empty once it has exited.
  Fd = os::open(Detailed ? "/proc/thread-self/smaps" : "/proc/thread-self/maps",
                O_RDONLY);
  if (failed(Fd))
    Fd = os::open(Detailed ? "/proc/self/smaps" : "/proc/self/maps", O_RDONLY);
}

MapsReader::~MapsReader() {
  if (!failed(Fd))
    os::close(Fd);
}

char MapsReader::nextChar() {
  if (Position == Filled) {
    long Count = failed(Fd) ? 0 : os::readFully(Fd, Buffer, sizeof(Buffer));
    if (Count <= 0)
      return '\0';
    Position = 0;
    Filled = Count;
  }
  return Buffer[Position++];
}

bool MapsReader::next(Mapping &Result, char *Name, size_t NameSize) {
  char Fields[96];
  size_t Length = 0;
  char C = nextChar();
  for (unsigned Spaces = 0; Spaces < 5 && C != '\n'; C = nextChar()) {
    if (!C || Length == sizeof(Fields) - 1)
      return false;
    Spaces += C == ' ';
    Fields[Length++] = C;
  }
  Fields[Length] = '\0';

  const char *Cursor = Fields;
  Result.Start = consumeNumber(Cursor, 16);
  Result.End = consumeNumber(++Cursor, 16);
  Result.Readable = Cursor[1] == 'r';
  Result.Writable = Cursor[2] == 'w';
  Result.Executable = Cursor[3] == 'x';
  Result.Shared = Cursor[4] == 's';
  Result.Offset = consumeNumber(Cursor += 6, 16);
  Cursor = findOrEnd(Cursor + 1, ' ') + 1;
  Result.Inode = consumeNumber(Cursor, 10);

  while (C == ' ')
    C = nextChar();
  for (Length = 0; C && C != '\n'; C = nextChar())
    if (Length + 1 < NameSize)
      Name[Length++] = C;
  if (NameSize)
    Name[Length] = '\0';
  return true;
}

static void readSize(const char *Line, const char *Label, uint64_t &Kb) {
  const char *Value = skipPrefix(Line, Label);
  if (!Value)
    return;
  while (*Value == ' ')
    ++Value;
  Kb = consumeNumber(Value, 10);
}

static bool hasFlag(const char *Flags, const char *Wanted) {
  for (; *Flags; Flags = findOrEnd(Flags + 1, ' '))
    if (skipPrefix(Flags + 1, Wanted))
      return true;
  return false;
}

bool MapsReader::readDetails(MappingDetails &Result) {
  Result = {};
  for (;;) {
    char Line[128];
    size_t Length = 0;
    for (char C = nextChar(); C != '\n'; C = nextChar()) {
      if (!C)
        return false;
      if (Length + 1 < sizeof(Line))
        Line[Length++] = C;
    }
    Line[Length] = '\0';
    readSize(Line, "Anonymous:", Result.AnonymousKb);
    readSize(Line, "Swap:", Result.SwapKb);
    readSize(Line, "Private_Hugetlb:", Result.HugeKb);
    if (const char *Flags = skipPrefix(Line, "VmFlags:")) {
      Result.MayWrite = hasFlag(Flags, "mw");
      Result.GrowsDown = hasFlag(Flags, "gd");
      Result.IsDevice = hasFlag(Flags, "io") || hasFlag(Flags, "pf");
      Result.IsLeftOutOfDumps = hasFlag(Flags, "dd");
      Result.IsNotInherited = hasFlag(Flags, "dc");
      return true;
    }
  }
}

bool findMapping(uintptr_t Address, Mapping &Result, char *Name,
                 size_t NameSize) {
  MapsReader Maps;
  while (Maps.next(Result, Name, NameSize))
    if (Address < Result.End)
      return Address >= Result.Start;
  return false;
}

} // namespace backstop
