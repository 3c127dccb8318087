//===- Personality.cpp - Take exceptions past encrypted frames ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// An encrypted frame's unwind rule reads the key from the code, which is slow,
// and which protection keys forbid. So the frame's personality routine, which
// the unwinder calls just before it applies that rule, puts a plain address in
// the slot. The rule hands a plain address on as it is.
//
// A frame that is being left can keep its real return address there. Otherwise
// the slot gets the address of a relay: a frame of no size, in Relays.S, whose
// own personality routine writes the slot once more and whose rule leads on to
// the real caller. There are two reasons for one:
//
// - The search for a handler may fail, and then every frame must still be able
//   to return. Its relay puts the encrypted address back.
// - The nongnu libunwind enters a landing pad by writing to the place where it
//   found the return address, and a computed address has no place. Its relay
//   has the ordinary rule. That unwinder alone knows the handler's frame by its
//   pc; the others go by the stack pointer, and would take the relay for it.
//
//===----------------------------------------------------------------------===//

#include "abi/ReturnKeys.h"
#include "core/FrameRule.h"
#include "mechanisms/diversify/Decrypt.h"
#include "mechanisms/diversify/DiversifyExports.h"

#include <unwind.h>

using namespace backstop;

namespace {
struct Bases {
  void *Text, *Data, *Function;
};

/// What is needed of the frame that the unwinder has come to.
struct FramePosition {
  uintptr_t Instruction, Sp;
  /// Gives rbp. An unwinder may not be asked unless the frame is based on it.
  uintptr_t (*ReadBp)(_Unwind_Context *);
};

/// libgcc never changes this layout, as its copies pass contexts to each other.
struct LibgccContext {
  uintptr_t *Registers[18];
  uintptr_t Cfa, Pc;
  void *HandlerTable;
  Bases Found;
  /// The top bit says that a signal has stopped the frame.
  intptr_t Flags;
  uintptr_t Version, ArgumentsSize;
  bool IsValue[18];
};
} // namespace

// NOLINTBEGIN(readability-identifier-naming)
// Both libgcc and LLVM's libunwind have this, but not in <unwind.h>.
extern "C" const void *_Unwind_Find_FDE(const void *Pc, Bases *Found);

// Only the nongnu libunwind has this alias.
extern "C" __attribute__((weak, visibility("default"))) void
__libunwind_Unwind_SetIP(_Unwind_Context *, _Unwind_Word);
// NOLINTEND(readability-identifier-naming)

#pragma GCC visibility push(hidden)
extern "C" const char __backstop_diversify_search_relay[],
    __backstop_diversify_nongnu_search_relay[],
    __backstop_diversify_landing_relay[];
#pragma GCC visibility pop

static bool usesNongnuUnwinder() {
  // A compiler would take two functions' addresses to differ.
  auto *volatile Alias = __libunwind_Unwind_SetIP;
  return Alias == _Unwind_SetIP;
}

/// Unwinders look up the byte before a return address.
static uintptr_t returnAddressIn(const char *Relay) {
  return uintptr_t(Relay) + 1;
}

static const void *findEntry(uintptr_t Instruction, Bases &Found) {
  return _Unwind_Find_FDE(reinterpret_cast<void *>(Instruction), &Found);
}

static FramePosition askUnwinder(_Unwind_Context *Context) {
  int WasInterrupted = 0;
  uintptr_t Pc = _Unwind_GetIPInfo(Context, &WasInterrupted);
  // This is the callee's canonical frame address, and so the frame's rsp.
  return {Pc - !WasInterrupted, _Unwind_GetCFA(Context),
          [](_Unwind_Context *Context) -> uintptr_t {
            return _Unwind_GetGR(Context, DwarfRbp);
          }};
}

/// glibc ends a thread with libgcc_s.so, even where the _Unwind functions are
/// another unwinder's, which cannot read its context. Returns false if
/// \p Context turns out not to be libgcc's.
static bool readLibgccContext(_Unwind_Context *Context, FramePosition &Frame) {
  const auto &Own = *reinterpret_cast<LibgccContext *>(Context);
  Frame = {Own.Pc - (Own.Flags >= 0), Own.Cfa, [](_Unwind_Context *Context) {
             const auto &Own = *reinterpret_cast<LibgccContext *>(Context);
             uintptr_t *Bp = Own.Registers[DwarfRbp];
             return Own.IsValue[DwarfRbp] ? uintptr_t(Bp) : *Bp;
           }};
  Bases Found;
  return findEntry(Frame.Instruction, Found) &&
         Found.Function == Own.Found.Function;
}

static uintptr_t &slotBelow(uintptr_t Cfa) {
  return reinterpret_cast<uintptr_t *>(Cfa)[-1];
}

extern "C" _Unwind_Reason_Code __backstop_diversify_personality(
    int, _Unwind_Action Actions, _Unwind_Exception_Class Class,
    _Unwind_Exception *Exception, _Unwind_Context *Context) {
  FramePosition Frame;
  const bool LibgccEndsThread =
      Actions & _UA_FORCE_UNWIND && !Class && readLibgccContext(Context, Frame);
  if (!LibgccEndsThread)
    Frame = askUnwinder(Context);
  Bases Found;
  intptr_t Offset = 0;
  const void *Entry = findEntry(Frame.Instruction, Found);
  unsigned Base = Entry ? __backstop_diversify_find_frame_v1(
                              Entry, Frame.Instruction, &Offset)
                        : unsigned(NoRegister);
  if (Base != DwarfRsp && Base != DwarfRbp)
    return _URC_CONTINUE_UNWIND;

  uintptr_t &Slot =
      slotBelow((Base == DwarfRsp ? Frame.Sp : Frame.ReadBp(Context)) + Offset);
  const uintptr_t Plain =
      diversify::decrypt(Slot, uintptr_t(Found.Function), /*Step=*/1);
  if (Actions & _UA_SEARCH_PHASE) {
    // The unwinders have no use for these fields until the search is over.
    Exception->private_1 = Plain;
    Exception->private_2 = Slot;
    Slot = returnAddressIn(usesNongnuUnwinder()
                               ? __backstop_diversify_nongnu_search_relay
                               : __backstop_diversify_search_relay);
  } else if (!LibgccEndsThread && usesNongnuUnwinder()) {
    // That unwinder keeps this value from frame to frame, whatever the rules.
    _Unwind_SetGR(Context, DwarfRdx, Plain);
    Slot = returnAddressIn(__backstop_diversify_landing_relay);
  } else {
    Slot = Plain;
  }
  return _URC_CONTINUE_UNWIND;
}

extern "C" _Unwind_Reason_Code __backstop_diversify_search_personality(
    int, _Unwind_Action, _Unwind_Exception_Class, _Unwind_Exception *Exception,
    _Unwind_Context *Context) {
  _Unwind_SetGR(Context, usesNongnuUnwinder() ? DwarfRdx : DwarfR11,
                Exception->private_1);
  slotBelow(_Unwind_GetCFA(Context)) = Exception->private_2;
  Exception->private_1 = Exception->private_2 = 0;
  return _URC_CONTINUE_UNWIND;
}

extern "C" _Unwind_Reason_Code __backstop_diversify_landing_personality(
    int, _Unwind_Action, _Unwind_Exception_Class, _Unwind_Exception *,
    _Unwind_Context *Context) {
  slotBelow(_Unwind_GetCFA(Context)) = _Unwind_GetGR(Context, DwarfRdx);
  return _URC_CONTINUE_UNWIND;
}
