//===- Print.cpp - Messages and fatal errors ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A small printf. A message of ordinary length goes out in a single write, so
// it is not torn by other threads' output.
//
//===----------------------------------------------------------------------===//

#include "core/Print.h"
#include "core/Output.h"
#include "os/Process.h"
#include "os/Signals.h"

#include <stdarg.h>

namespace backstop {
namespace {

enum class Purpose { Data, Message, Printing };

/// Fills a buffer. Once that is full it is written out, or the rest is lost.
class Formatter {
public:
  Formatter(char *Buffer, size_t Size, Purpose For)
      : Buffer(Buffer), Size(Size), Prints(For == Purpose::Printing),
        Escapes(For != Purpose::Data) {}

  void append(const char *Format, va_list Args);
  void put(const char *String, size_t Limit = SIZE_MAX);
  void putNumber(uint64_t Value, unsigned Radix, unsigned Width = 0);

  /// Returns whether nothing was lost.
  bool finish() {
    Buffer[Length] = '\0';
    if (Prints && Length)
      writeOutput(Buffer);
    return !Lost;
  }

private:
  void put(char C);
  void putEscaped(const char *String, size_t Limit);

  char *Buffer;
  size_t Size, Length = 0;
  bool Prints, Escapes, Lost = false;
};

} // namespace

void Formatter::put(char C) {
  if (Length + 1 == Size && Prints) {
    finish();
    Length = 0;
  }
  if (Length + 1 < Size)
    Buffer[Length++] = C;
  else
    Lost = true;
}

void Formatter::put(const char *String, size_t Limit) {
  for (; Limit && *String; --Limit)
    put(*String++);
}

void Formatter::putEscaped(const char *String, size_t Limit) {
  // UTF-8 has a second range of controls, from U+0080 to U+009F.
  bool StartsWide = false;
  for (; Limit && *String; --Limit, ++String) {
    uint8_t Byte = *String;
    bool EndsWide = StartsWide;
    StartsWide = Byte == 0xc2 && Limit > 1 && (String[1] & 0xe0) == 0x80;
    if (Byte < ' ' || Byte == 0x7f || StartsWide || EndsWide) {
      put("\\x");
      putNumber(Byte, 16, 2);
    } else {
      put(*String);
    }
  }
}

void Formatter::putNumber(uint64_t Value, unsigned Radix, unsigned Width) {
  char Digits[20];
  unsigned Count = 0;
  do
    Digits[Count++] = "0123456789abcdef"[Value % Radix];
  while (Value /= Radix);
  for (; Width > Count; --Width)
    put('0');
  while (Count)
    put(Digits[--Count]);
}

void Formatter::append(const char *Format, va_list Args) {
  for (; *Format; ++Format) {
    if (*Format != '%') {
      put(*Format);
      continue;
    }
    bool IsVerbatim = Format[1] == '-';
    Format += IsVerbatim;
    unsigned Width = 0;
    for (++Format; *Format >= '0' && *Format <= '9'; ++Format)
      Width = Width * 10 + *Format - '0';
    size_t Limit = SIZE_MAX;
    if (const char *Rest = skipPrefix(Format, ".*")) {
      Limit = va_arg(Args, int);
      Format = Rest;
    }
    bool IsLong = false;
    for (; *Format == 'l' || *Format == 'z'; ++Format)
      IsLong = true;

    switch (*Format) {
    case 's': {
      const char *String = va_arg(Args, const char *);
      if (String && Escapes && !IsVerbatim)
        putEscaped(String, Limit);
      else
        put(String ? String : "(null)", Limit);
      break;
    }
    case 'c':
      put(char(va_arg(Args, int)));
      break;
    case 'd': {
      long Value = IsLong ? va_arg(Args, long) : va_arg(Args, int);
      if (Value < 0)
        put('-');
      putNumber(Value < 0 ? -uint64_t(Value) : Value, 10, Width);
      break;
    }
    case 'u':
    case 'x':
      putNumber(IsLong ? va_arg(Args, unsigned long) : va_arg(Args, unsigned),
                *Format == 'u' ? 10 : 16, Width);
      break;
    case 'p':
      put("0x");
      putNumber(uintptr_t(va_arg(Args, void *)), 16, 12);
      break;
    case '\0':
      return;
    default:
      put(*Format);
    }
  }
}

bool format(char *Buffer, size_t Size, const char *Format, ...) {
  Formatter Out(Buffer, Size, Purpose::Data);
  va_list Args;
  va_start(Args, Format);
  Out.append(Format, Args);
  va_end(Args);
  return Out.finish();
}

void formatMessage(char *Buffer, size_t Size, const char *Format, ...) {
  Formatter Out(Buffer, Size, Purpose::Message);
  va_list Args;
  va_start(Args, Format);
  Out.append(Format, Args);
  va_end(Args);
  Out.finish();
}

/// With a \p Severity, prints a whole "==PID==" line. \p Kind may be null.
static void printMessage(const char *Severity, const char *Kind,
                         const char *Format, va_list Args) {
  char Buffer[512];
  Formatter Out(Buffer, sizeof(Buffer), Purpose::Printing);
  if (Severity) {
    Out.put("==");
    Out.putNumber(os::processId(), 10);
    Out.put("==");
    Out.put(Severity);
    Out.put("Backstop: ");
  }
  if (Kind) {
    Out.put(Kind);
    Out.put(": ");
  }
  Out.append(Format, Args);
  if (Severity)
    Out.put("\n");
  Out.finish();
}

void print(const char *Format, ...) {
  va_list Args;
  va_start(Args, Format);
  printMessage(nullptr, nullptr, Format, Args);
  va_end(Args);
}

void verbose(int Level, const char *Format, ...) {
  if (options().Verbosity < Level)
    return;
  va_list Args;
  va_start(Args, Format);
  printMessage("", nullptr, Format, Args);
  va_end(Args);
}

void warn(const char *Format, ...) {
  va_list Args;
  va_start(Args, Format);
  printMessage("WARNING: ", nullptr, Format, Args);
  va_end(Args);
}

void fatal(const char *Kind, const char *Format, ...) {
  os::setSignalMask(AllSignals);
  va_list Args;
  va_start(Args, Format);
  printMessage("ERROR: ", Kind, Format, Args);
  va_end(Args);
  print("==%d==ABORTING\n", os::processId());
  die();
}

} // namespace backstop
