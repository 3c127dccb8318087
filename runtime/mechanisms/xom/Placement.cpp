//===- Placement.cpp - Where a module's code lies -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The dynamic loader reserves the whole extent of a module, and releases it on
// dlclose. The kernel leaves an executable's holes unmapped, and in a static
// PIE it then puts the vDSO at the outer end of one. That does no harm: the
// outer half of a hole passes the checks, and so is like any other memory.
//
//===----------------------------------------------------------------------===//

#include "mechanisms/xom/Placement.h"
#include "mechanisms/xom/Image.h"
#include "os/Memory.h"
#include "os/Peek.h"

#include <sys/auxv.h>

namespace backstop::xom {

static Span fileRangeOf(const Elf64_Phdr &Segment) {
  return {Segment.p_offset, Segment.p_offset + Segment.p_filesz};
}

/// Whole pages of a file are mapped, so \p Data would show that code.
static bool sharesPageWithCode(const Image &Module, const Elf64_Phdr &Data) {
  for (const Elf64_Phdr &Code : Module)
    if (isCode(Code) && Data.p_filesz &&
        fileRangeOf(Data).pages().overlaps(fileRangeOf(Code)))
      return true;
  return false;
}

/// Diversification puts the unwind tables between the holes too.
static bool holdsHiddenTables(const Image &Module, const Elf64_Phdr &Segment,
                              const Region &Where) {
  Span Memory = Module.memoryOf(Segment);
  return Segment.p_type == PT_LOAD && Segment.p_flags == PF_R &&
         Memory.Start >= Where.Start + Gap && Memory.End <= Where.Bound - Gap;
}

const char *findLayoutError(const Region &Where, unsigned Needs) {
  if ((Where.Start | Where.Bound) % PageSize ||
      Where.Bound < Where.Start + 2 * Gap)
    return "its bounds leave no room for the holes around the code";
  const Image Module = Image::at(Where.Header);
  for (const Elf64_Phdr &Segment : Module) {
    if (Segment.p_type != PT_LOAD || !Segment.p_memsz)
      continue;
    Span Memory = Module.memoryOf(Segment);
    if (isCode(Segment)) {
      if (Segment.p_flags & PF_W)
        return "a segment is both writable and executable";
      if (Memory.Start < Where.Start + Gap || Memory.End > Where.Bound - Gap)
        return "an executable segment lies outside the code region";
    } else if (Memory.overlaps({Where.Start, Where.Bound}) &&
               !holdsHiddenTables(Module, Segment, Where)) {
      return "a data segment lies in the code region";
    } else if (Segment.p_flags & PF_W && Memory.Start < Where.Bound) {
      return "writable data lies below the code";
    } else if (sharesPageWithCode(Module, Segment)) {
      return "a data segment shares a page of the file with code";
    }
  }
  if (Needs & NeedsChecks && Module.find(PT_DYNAMIC) &&
      !Module.find(PT_GNU_RELRO))
    return "it has no RELRO segment, so the bounds in its GOT are writable";
  return nullptr;
}

/// Maps what is free of \p Hole. Nothing else may be accessible in \p Guarded.
static const char *fill(Span Hole, Span Guarded) {
  if (long Result = os::mapNoReplace(Hole.Start, Hole.size());
      Result != -EEXIST)
    return failed(Result) ? describeError(Result) : nullptr;

  if (Hole.size() == PageSize)
    return Guarded.contains(Hole.Start) && isReadable(Hole.Start)
               ? "other memory was mapped there before start-up"
               : nullptr;
  uintptr_t Middle = alignDown(Hole.Start + Hole.size() / 2, PageSize);
  const char *Error = fill({Hole.Start, Middle}, Guarded);
  return Error ? Error : fill({Middle, Hole.End}, Guarded);
}

static bool wasMappedByKernel(const Image &Module) {
  // The loader has no base when it was run as the program.
  return uintptr_t(Module.Segments) == getauxval(AT_PHDR) &&
         (!Module.find(PT_INTERP) || getauxval(AT_BASE));
}

const char *reserveHoles(const Region &Where) {
  const Image Module = Image::at(Where.Header);
  const bool IsReserved = !wasMappedByKernel(Module);
  auto Reserve = [&](Span Hole) -> const char * {
    if (Hole.Start >= Hole.End ||
        (IsReserved && !os::protect(Hole.Start, Hole.size(), PROT_NONE)))
      return nullptr;
    return fill(Hole, {Where.Start + Reach, Where.Bound - Reach});
  };
  uintptr_t Done = Where.Start;
  for (const Elf64_Phdr &Segment : Module) {
    if (!isCode(Segment) && !holdsHiddenTables(Module, Segment, Where))
      continue;
    Span Code = Module.memoryOf(Segment).pages();
    if (const char *Error = Reserve({Done, Code.Start}))
      return Error;
    Done = Code.End;
  }
  return Reserve({Done, Where.Bound});
}

} // namespace backstop::xom
