//===- ProtectionKey.cpp - The protection key that hides code -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The key is the one that the kernel gives to PROT_EXEC mappings. Asking for
// one of our own would take pkey_alloc, on which systemd's usual filter kills
// the process. The kernel tells neither its key's number nor whether it has
// one, so trial reads find that out.
//
//===----------------------------------------------------------------------===//

#include "mechanisms/xom/ProtectionKey.h"
#include "arch/x86_64/KeyRights.h"
#include "core/Faults.h"
#include "core/Hooks.h"
#include "core/Module.h"
#include "core/Options.h"
#include "core/Sealed.h"
#include "mechanisms/xom/KeyFault.h"
#include "os/Memory.h"
#include "os/Peek.h"
#include "os/Signals.h"

namespace backstop::xom {
namespace {
struct KeyedModule {
  Span Code;
  uintptr_t Header;
  Response OnRead;
  bool MayRevealConstants;
};

struct KeyState {
  int Key;
  Response Strictest;
  unsigned Count;
  /// Whether some protected module has found no room below.
  bool HasOverflowed;
  /// dlclose leaves an entry behind until its place is needed.
  KeyedModule Modules[766];
};
} // namespace

BACKSTOP_SEALED_AT_START_UP static Sealed<KeyState> State;

int codeKey() { return State->Key; }

bool isKeyClosed() { return codeKey() && keyRights() & denyAccess(codeKey()); }

static KeyedModule moduleAt(uintptr_t Address) {
  for (unsigned I = 0; I < State->Count; ++I)
    if (State->Modules[I].Code.contains(Address))
      return State->Modules[I];
  return {{0, 0}, 0, State->Strictest, false};
}

Response responseAt(uintptr_t Address) { return moduleAt(Address).OnRead; }

Span codeAround(uintptr_t Address) { return moduleAt(Address).Code; }

uintptr_t headerIfConstantsAllowed(uintptr_t Address) {
  const KeyedModule Owner = moduleAt(Address);
  return Owner.MayRevealConstants ? Owner.Header : 0;
}

void forEachModuleWithConstants(void (*Visit)(uintptr_t Header)) {
  for (unsigned I = 0; I < State->Count; ++I) {
    const KeyedModule &Entry = State->Modules[I];
    if (Module Loaded; Entry.MayRevealConstants && Entry.Code.End &&
                       Loaded.load(Entry.Header) &&
                       Loaded.holdsCode(Entry.Code.Start + Gap - Reach))
      Visit(Entry.Header);
  }
}

bool isHiddenCode(uintptr_t Address) {
  return codeAround(Address).size() ||
         ((State->HasOverflowed || options().XomAllModules) &&
          Module().findCode(Address));
}

/// Returns null if there is no room, which leaves the strictest response.
static KeyedModule *findEntry(KeyState &Keys, Span Code) {
  KeyedModule *Found = nullptr;
  for (unsigned I = 0; I < Keys.Count; ++I) {
    KeyedModule &Entry = Keys.Modules[I];
    if (Entry.Code.overlaps(Code))
      Entry.Code = {};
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

/// Returns the key that keeps the calling thread from reading \p Address, or
/// zero. A sandbox can make mprotect seem to succeed, so this tries both ways.
static int findKey(uintptr_t Address) {
  if (isReadable(Address))
    return 0;
  constexpr int NumKeys = 16;
  const uint32_t Rights = keyRights();
  for (int Key = 1; Key < NumKeys; ++Key) {
    setKeyRights(Rights & ~denyAll(Key));
    bool Opens = isReadable(Address);
    setKeyRights(Rights);
    if (Opens)
      return Key;
  }
  return 0;
}

static const char *applyKey(Span Pages) {
  if (os::protect(Pages.Start, Pages.size(), PROT_EXEC))
    return "mprotect is refused";
  int Key = findKey(Pages.Start);
  if (!Key) {
    os::protect(Pages.Start, Pages.size(), PROT_READ | PROT_EXEC);
    return "the kernel has no protection key to give";
  }
  if (!codeKey()) {
    State.unseal().Key = Key;
    State.seal();
  }
  return nullptr;
}

const char *hideCode(Span Pages) {
  // The kernel closes the key, even inside a function that may read code.
  const bool WasOpen = codeKey() && !isKeyClosed();
  // A handler on this thread could not wait for the key's number.
  SignalSet Mask = os::setSignalMask(AllSignals);
  const char *Error = applyKey(Pages);
  __backstop_xom_set_access_v1(WasOpen);
  os::setSignalMask(Mask);
  return Error;
}

const char *protectModule(const Region &Where, unsigned Needs,
                          Response OnRead) {
  const bool IsFirst = !codeKey();
  if (IsFirst && !machineHasKeys())
    return "the machine has no protection keys";

  KeyState &Keys = State.unseal();
  Keys.Strictest = max(Keys.Strictest, OnRead);
  Span Code = {Where.Start + Reach, Where.Bound - Reach};
  if (KeyedModule *Entry = findEntry(Keys, Code))
    *Entry = {Code, Where.Header, OnRead, mayRevealConstants(Needs)};
  else
    Keys.HasOverflowed = true;
  State.seal();
  // Another thread may be unwinding through this code already.
  if (IsFirst) {
    addHooks({{hook::SetCodeAccess, __backstop_xom_set_access_v1}});
    claimSignal(SIGSEGV, filterKeyFault);
  }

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
  uint32_t New = Open ? Old & ~denyAccess(Key) : Old | denyAccess(Key);
  if (New != Old)
    setKeyRights(New);
  return !(Old & denyAccess(Key));
}
