//===- Tickets.cpp - Calls through a pointer that return twice ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A function such as setjmp keeps nothing of its caller but the registers. So
// r14 carries a ticket: the offset of the call site in its upper half, and the
// height of the return stack's pointer in its lower. Each half is scrambled
// with the other, the mirror's origin and the data stack pointer. A ticket that
// has been overwritten, or whose return stack has, then leads nowhere.
//
//===----------------------------------------------------------------------===//

#include "mechanisms/splitstack/Crossings.h"
#include "mechanisms/splitstack/ReturnStacks.h"
#include "mechanisms/splitstack/SplitStackExports.h"
#include "mechanisms/splitstack/Words.h"

using namespace backstop;
using namespace backstop::splitstack;

/// The lowest place that a ticket can give the return stack's pointer.
static uintptr_t baseOf(uintptr_t Sp) {
  return returnStackOrigin() - BACKSTOP_SKEW + Sp / 2 - BACKSTOP_TICKET_DEPTH;
}

static uint32_t scramble(uintptr_t Base, uintptr_t Value) {
  constexpr uintptr_t Multiplier = 0x9e3779b97f4a7c15;
  Value = (Value ^ Base) * Multiplier;
  return (Value ^ Value >> 32) * Multiplier >> 32;
}

static uint32_t keyOfSite(uintptr_t Base, uintptr_t Top) {
  return scramble(Base, (Top - Base) | sealOf(Top + sizeof(uintptr_t)));
}

uintptr_t __backstop_splitstack_issue_ticket_v1(uintptr_t Top, uintptr_t Sp,
                                                Range Code) {
  const uintptr_t Base = baseOf(Sp);
  const uintptr_t Upper = (loadWord(Top) - Code.Start) ^ keyOfSite(Base, Top);
  return Upper << 32 | ((Top - Base) ^ scramble(Base, Upper));
}

uintptr_t __backstop_splitstack_redeem_ticket_v1(uintptr_t Ticket, uintptr_t Sp,
                                                 Range Code) {
  const uintptr_t Base = baseOf(Sp), Upper = Ticket >> 32;
  const uintptr_t Top = Base + (uint32_t(Ticket) ^ scramble(Base, Upper));
  if (!isReturnStack(Top))
    reportReplaced();
  const uintptr_t Site = Code.Start + (Upper ^ keyOfSite(Base, Top));
  if (!Code.contains(Site))
    reportReplaced();
  storeWord(Top, Site);
  return Top;
}
