//===- OptionsFuzzer.cpp - Fuzz the runtime's option parser ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// An input is the value of BACKSTOP_OPTIONS. After a null byte come the
// contents of any file that it includes, so that no real file is read. This
// takes the place of the runtime's output and system calls.
//
//===----------------------------------------------------------------------===//

#include "core/OptionParser.h"
#include "core/Output.h"
#include "core/Print.h"
#include "os/Files.h"
#include "os/Signals.h"

#include <csetjmp>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <string>
#include <sys/mman.h>
#include <vector>

using namespace backstop;

namespace {
struct Run {
  std::string Included, Printed;
  size_t Reads = 0;
  /// What the parser has mapped for files.
  std::vector<std::pair<char *, size_t>> Buffers;
  std::jmp_buf Rejected;
};
} // namespace

static Run *Current;

/// Files that include each other many times take exponential time.
static constexpr size_t MaxReads = 32;

static void require(bool Holds, const char *What) {
  if (Holds)
    return;
  std::fprintf(stderr, "violated: %s\n", What);
  std::abort();
}

void backstop::writeOutput(const char *Text) {
  // Nothing may be mapped meanwhile, so this stays within the capacity.
  std::string &Printed = Current->Printed;
  if (Printed.size() + std::strlen(Text) >= Printed.capacity())
    Printed.erase(0, Printed.size() / 2);
  Printed += Text;
}

bool backstop::getLogFile(char (&)[MaxPath]) { return false; }
SignalSet backstop::os::setSignalMask(SignalSet) { return 0; }
const char *backstop::describeError(long) { return "an error"; }

// NOLINTNEXTLINE(modernize-avoid-setjmp-longjmp): the runtime cannot unwind.
void backstop::die() { std::longjmp(Current->Rejected, 1); }

long backstop::os::readFile(const char *Path, char *Buffer, size_t Size) {
  if (Current->Buffers.size() != Current->Buffers.capacity())
    Current->Buffers.emplace_back(Buffer, Size);
  if (++Current->Reads > MaxReads)
    return -EMFILE;
  if (*Path == '/')
    return -ENOENT;
  size_t Length = Current->Included.copy(Buffer, Size - 1);
  Buffer[Length] = '\0';
  return Length;
}

void __backstop_note_stack(const void *, size_t) {}

static void checkValue(const Settings &, bool) {}

static void checkValue(const Settings &, int Value) {
  require(Value >= 0, "a number is not negative");
}

static void checkValue(const Settings &State, const char *Value) {
  require(Value >= State.Strings &&
              Value + std::strlen(Value) < State.Strings + State.StringsUsed,
          "a string lies in the sealed settings");
  require(std::strlen(Value) <= MaxLogPath, "a string fits a path");
}

static bool accepts(Settings &State, const char *Text) {
  if (setjmp(Current->Rejected))
    return false;
  parseOptions(State, Text, "BACKSTOP_OPTIONS");
  return true;
}

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  std::string Input(Data, Data + Size);
  size_t Length = std::strlen(Input.c_str());
  // The copy has the exact size, so that a read past the end is caught.
  std::vector<char> Text(Input.c_str(), Input.c_str() + Length + 1);
  Run This;
  This.Included = Input.substr(std::min(Length + 1, Size));
  This.Printed.reserve(4 * Size + 4096);
  This.Buffers.reserve(MaxReads + 1);
  Current = &This;

  auto State = std::make_unique<Settings>();
  setDefaultOptions(*State);
  const Options Defaults = State->Values;
  if (accepts(*State, Text.data())) {
#define BACKSTOP_OPTION(Type, Member, Name, Default, Help)                     \
  if (State->Values.Member != Defaults.Member)                                 \
    checkValue(*State, State->Values.Member);
#include "AllOptions.def"
#undef BACKSTOP_OPTION
    require(State->Values.ExitCode <= 255, "the exit code fits a byte");
  } else {
    for (auto [Buffer, Bytes] : This.Buffers)
      munmap(Buffer, Bytes);
    require(This.Printed.find("ERROR: Backstop: bad-option") !=
                std::string::npos,
            "a rejection is reported");
  }
  Current = nullptr;
  return 0;
}
