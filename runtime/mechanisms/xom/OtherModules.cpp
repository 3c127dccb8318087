//===- OtherModules.cpp - Keys for unprotected modules --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Implements xom_all_modules. Such a module was not linked for this, so one
// whose code visibly shares pages with data is left alone. Constants among the
// instructions cannot be seen, and need an entry in xom_except.
//
//===----------------------------------------------------------------------===//

#include "core/Options.h"
#include "core/Print.h"
#include "mechanisms/xom/ProtectionKey.h"
#include "os/Peek.h"

#include <link.h>

using namespace backstop;
using namespace backstop::xom;

/// Entries are separated by the one character that no file name holds.
static bool isExcepted(const char *Name) {
  for (const char *Entry = options().XomExcept; *Entry;) {
    const char *End = findOrEnd(Entry, '/');
    const char *Rest = Name;
    for (; Entry != End && *Entry == *Rest; ++Entry)
      ++Rest;
    if (Entry == End && Rest != Name)
      return true;
    Entry = *End ? End + 1 : End;
  }
  return false;
}

static bool holdsData(const Image &Module, const Elf64_Phdr &Code) {
  if (!Code.p_offset || Code.p_flags & PF_W)
    return true;
  Span Pages = Module.memoryOf(Code).pages();
  for (const Elf64_Phdr &Other : Module)
    if (!isCode(Other) && Other.p_type != PT_TLS &&
        Module.memoryOf(Other).overlaps(Pages))
      return true;
  return false;
}

static int protect(dl_phdr_info *Info, size_t, void *) {
  const Image Module = {Info->dlpi_phdr, Info->dlpi_phnum, Info->dlpi_addr};
  const char *Name =
      baseName(*Info->dlpi_name ? Info->dlpi_name : program_invocation_name);
  for (const Elf64_Phdr &Segment : Module) {
    Span Pages = Module.memoryOf(Segment).pages();
    if (!isCode(Segment) || Pages.contains(vdsoAddress()) ||
        !isReadable(Pages.Start))
      continue;
    const char *Error = isExcepted(Name) ? "it is listed in xom_except"
                        : holdsData(Module, Segment)
                            ? "it shares pages with data"
                            : hideCode(Pages);
    if (Error)
      verbose(1, "the code of %s stays readable: %s", Name, Error);
    else
      verbose(1, "a protection key hides the code of %s", Name);
  }
  return 0;
}

void __backstop_xom_protect_others_v1() {
  if (codeKey() && options().XomAllModules)
    dl_iterate_phdr(protect, nullptr);
}
