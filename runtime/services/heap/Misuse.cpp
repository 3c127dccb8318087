//===- Misuse.cpp - Reports of heap misuse --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "services/heap/Misuse.h"
#include "arch/x86_64/Context.h"
#include "core/Options.h"
#include "core/Print.h"
#include "services/heap/PrivateOperators.h"
#include "services/heap/Report.h"

namespace backstop::heap {

__thread uintptr_t LatestCaller;
static bool FamiliesMayDiffer;

static void *toPointer(uintptr_t Address) {
  return reinterpret_cast<void *>(Address);
}

namespace {
struct Text {
  char Chars[128];
};
} // namespace

[[noreturn]] static void report(const char *Kind, uintptr_t Address,
                                const char *Description, const char *Hint,
                                const RecordedStack *Past = nullptr,
                                const ucontext_t *Context = nullptr) {
  const Finding What = {Kind,         Description, Hint, Address,
                        LatestCaller, Context,     Past};
  __backstop_heap_report_v1(&What);
}

/// Names an object for a report, as in "the 24-byte object at 0x1000".
static Text name(ObjectInfo Object) {
  Text Name;
  if (Object.Size == UnknownSize)
    format(Name.Chars, sizeof(Name), "the object at %p",
           toPointer(Object.Start));
  else
    format(Name.Chars, sizeof(Name), "the %zu-byte object at %p", Object.Size,
           toPointer(Object.Start));
  return Name;
}

void reportDoubleFree(ObjectInfo Object) {
  Text Line;
  format(Line.Chars, sizeof(Line), "second free of %s", name(Object).Chars);
  report("double-free", Object.Start, Line.Chars,
         "the object was freed before, by free, delete or realloc.",
         Object.Past);
}

void reportInvalidFree(uintptr_t Address, ObjectInfo Around) {
  Text Line = {"free of an address that the allocator did not return"};
  if (Around.Start)
    format(Line.Chars, sizeof(Line), "free of an address %zu bytes into %s",
           Address - Around.Start, name(Around).Chars);
  report(
      "invalid-free", Address, Line.Chars,
      "only the very pointer that an allocation returned may be freed, once.");
}

void reportInvalidQuery(uintptr_t Address) {
  report("bad-malloc-usable-size", Address,
         "size asked of an address that is no live object",
         "the object was freed, or the allocator did not return this pointer.");
}

static constexpr char FoundLate[] =
    "the stack shows where the damage was found, not where it was done; "
    "-fsanitize=address finds that.";

/// Says where \p Address lies outside \p Object, as in "8 bytes before the
/// 24-byte object at 0x1000".
static Text locate(uintptr_t Address, ObjectInfo Object) {
  Text Place;
  if (Address < Object.Start)
    format(Place.Chars, sizeof(Place), "%zu bytes before %s",
           Object.Start - Address, name(Object).Chars);
  else
    format(Place.Chars, sizeof(Place), "%zu bytes after the end of %s",
           Address - Object.Start - Object.Size, name(Object).Chars);
  return Place;
}

static const char *nameAccess(const ucontext_t &Context) {
  return arch::isWriteFault(Context.uc_mcontext) ? "WRITE" : "READ";
}

void reportOverflow(uintptr_t Address, ObjectInfo Object) {
  Text Line;
  format(Line.Chars, sizeof(Line), "WRITE %s, found",
         locate(Address, Object).Chars);
  report("heap-buffer-overflow", Address, Line.Chars, FoundLate);
}

void reportWildAccess(uintptr_t Address, ObjectInfo Near,
                      const ucontext_t &Context) {
  Text Line;
  format(Line.Chars, sizeof(Line), "%s %s", nameAccess(Context),
         Near.Start ? locate(Address, Near).Chars : "of a guard page");
  report("heap-buffer-overflow", Address, Line.Chars,
         "the access has hit a guard. It may have started in another object.",
         nullptr, &Context);
}

void reportWriteAfterFree(uintptr_t Address, ObjectInfo Object) {
  Text Line;
  format(Line.Chars, sizeof(Line),
         "WRITE %zu bytes into %s after its free, found",
         Address - Object.Start, name(Object).Chars);
  report("heap-use-after-free", Address, Line.Chars, FoundLate);
}

void reportStaleAccess(uintptr_t Address, ObjectInfo Object,
                       const ucontext_t &Context, const char *Hint) {
  const char *Access = nameAccess(Context);
  Text Line;
  if (Object.Start)
    format(Line.Chars, sizeof(Line), "%s %zu bytes into %s after its free,",
           Access, Address - Object.Start, name(Object).Chars);
  else
    format(Line.Chars, sizeof(Line), "%s of freed memory", Access);
  report("heap-use-after-free", Address, Line.Chars, Hint, Object.Past,
         &Context);
}

void reportStrayWrite(uintptr_t Address) {
  report("heap-buffer-overflow", Address,
         "WRITE to a part of the heap that was never allocated, found",
         FoundLate);
}

static const char *pick(Family From, const char *Malloc, const char *New,
                        const char *NewArray) {
  if (From == Family::Malloc)
    return Malloc;
  return From == Family::New ? New : NewArray;
}

void checkRelease(ObjectInfo Object, Family From, size_t Size) {
  Text Line;
  if (From != Object.From) {
    if (!options().HeapCheckMismatch ||
        __atomic_load_n(&FamiliesMayDiffer, __ATOMIC_RELAXED) ||
        mayBeCorrectMismatch(Object.From, From, Size != UnknownSize))
      return;
    format(Line.Chars, sizeof(Line), "%s of %s, from %s,",
           pick(From, "free", "delete", "delete[]"), name(Object).Chars,
           pick(Object.From, "malloc", "new", "new[]"));
    report("alloc-dealloc-mismatch", Object.Start, Line.Chars,
           "if the program mixes them harmlessly, set "
           "BACKSTOP_OPTIONS=heap_check_mismatch=0.");
  }
  if (Size == UnknownSize || Size == Object.Size || !options().HeapCheckSize)
    return;
  format(Line.Chars, sizeof(Line), "%s of %zu bytes for %s",
         pick(From, "free", "delete", "delete[]"), Size, name(Object).Chars);
  report("new-delete-type-mismatch", Object.Start, Line.Chars,
         "a base class may lack a virtual destructor. "
         "BACKSTOP_OPTIONS=heap_check_size=0 turns this check off.");
}

void stopCheckingFamilies(const char *Why) {
  if (!__atomic_exchange_n(&FamiliesMayDiffer, true, __ATOMIC_RELAXED))
    verbose(1, "new and delete are not checked for mismatches, because %s",
            Why);
}

} // namespace backstop::heap
