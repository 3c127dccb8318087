//===- Keys.cpp - The protection key that hides code ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The key is one of our own rather than the one that the kernel gives to
// PROT_EXEC mappings, whose number it does not tell and whose absence it does
// not report.
//
//===----------------------------------------------------------------------===//

#include "xom/Keys.h"
#include "common/Faults.h"
#include "common/KeyRights.h"
#include "common/Module.h"
#include "common/Peek.h"
#include "common/Sealed.h"
#include "xom/KeyFault.h"

#include <sys/mman.h>

namespace backstop::xom {
namespace {
struct KeyedModule {
  Span Code;
  Response OnRead;
};

struct KeyState {
  int Key;
  Response Strictest;
  unsigned Count;
  /// dlclose leaves an entry behind until its place is needed.
  KeyedModule Modules[680];
};
} // namespace

static Sealed<KeyState> State;

int codeKey() { return State->Key; }

bool isKeyClosed() { return codeKey() && keyRights() & denyAccess(codeKey()); }

static KeyedModule moduleAt(uintptr_t Address) {
  for (unsigned I = 0; I < State->Count; ++I)
    if (State->Modules[I].Code.contains(Address))
      return State->Modules[I];
  return {{0, 0}, State->Strictest};
}

Response responseAt(uintptr_t Address) { return moduleAt(Address).OnRead; }

Span codeAround(uintptr_t Address) { return moduleAt(Address).Code; }

/// Returns null if there is no room, which leaves the strictest response.
static KeyedModule *findEntry(KeyState &Keys, Span Code) {
  KeyedModule *Found = nullptr;
  for (unsigned I = 0; I < Keys.Count; ++I) {
    KeyedModule &Entry = Keys.Modules[I];
    if (Entry.Code.overlaps(Code))
      Entry.Code.End = 0;
    if (!Entry.Code.End)
      Found = &Entry;
  }
  if (Found)
    return Found;
  if (Keys.Count < sizeof(Keys.Modules) / sizeof(*Keys.Modules))
    return &Keys.Modules[Keys.Count++];
  for (KeyedModule &Entry : Keys.Modules)
    if (!Module().findCode(Entry.Code.Start + Gap - Reach))
      return &Entry;
  return nullptr;
}

/// A sandbox can make a call seem to succeed, so this tries a read both ways.
static bool keyDecidesAccess(uintptr_t Address) {
  OpenKey Restore;
  bool ReadableWhenOpen = isReadable(Address);
  __backstop_xom_set_access_v1(false);
  return ReadableWhenOpen && !isReadable(Address);
}

const char *hideCode(Span Pages) {
  if (sys(SYS_pkey_mprotect, Pages.Start, Pages.size(), PROT_EXEC, codeKey()))
    return "pkey_mprotect is refused";
  if (keyDecidesAccess(Pages.Start))
    return nullptr;
  sys(SYS_pkey_mprotect, Pages.Start, Pages.size(), PROT_READ | PROT_EXEC, 0);
  return "a protection key has no effect";
}

const char *protectModule(const Region &Where, Response OnRead) {
  const bool IsFirst = !codeKey();
  long Key = IsFirst ? sys(SYS_pkey_alloc, 0, PKEY_DISABLE_ACCESS) : codeKey();
  if (Key <= 0)
    return Key == -ENOSPC || Key == -EINVAL || Key == -ENOSYS
               ? "the machine has no protection key to give"
               : "pkey_alloc is refused";

  KeyState &Keys = State.unseal();
  Keys.Key = Key;
  Keys.Strictest = max(Keys.Strictest, OnRead);
  Span Code = {Where.Start + Reach, Where.Bound - Reach};
  if (KeyedModule *Entry = findEntry(Keys, Code))
    *Entry = {Code, OnRead};
  State.seal();
  // Another thread may be unwinding through this code already.
  if (IsFirst)
    claimSignal(SIGSEGV, filterKeyFault);

  const Image Own = Image::at(Where.Header);
  for (const Elf64_Phdr &Segment : Own)
    if (isCode(Segment))
      if (const char *Error = hideCode(Own.memoryOf(Segment).pages()))
        return Error;
  return nullptr;
}

} // namespace backstop::xom

using namespace backstop;

bool __backstop_xom_set_access_v1(bool Open) {
  int Key = xom::codeKey();
  if (!Key)
    return false;
  uint32_t Old = keyRights();
  uint32_t New = Open ? Old & ~denyAll(Key) : Old | denyAccess(Key);
  if (New != Old)
    setKeyRights(New);
  return !(Old & denyAccess(Key));
}

BACKSTOP_EXPORT void *__backstop_copy_code(void *To, const void *From,
                                           size_t Size) {
  xom::OpenKey Access;
  copyBytes(To, From, Size);
  return To;
}
