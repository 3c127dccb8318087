//===- Recycler.cpp - Reusing private pages at new addresses --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mechanisms/oscar/Recycler.h"
#include "mechanisms/oscar/Revoke.h"

namespace backstop::oscar {

static bool isSuitable(Block &Home) {
  if (!Home.Parent->IsRecycled || Home.Held || Home.Unmapped || Home.Deferred)
    return false;
  // A page that has been revoked already would take its marker along.
  for (unsigned Page = 0; Page < BlockPages; ++Page)
    if (Home.records(Page)->wasUsed() && !(Home.Pending >> Page & 1))
      return false;
  return true;
}

void Recycler::offer(ViewList &Views, Block &Home) {
  if (Count == MaxSpares || !isSuitable(Home) || !Parameters->CanAlias ||
      !areMappingsPlentiful() || isSharingRefused() || !mayRemap())
    return;
  View *New = Views.reserve(View::Kind::Bulk, BlockSize, BlockSize);
  if (!New)
    return;
  if (!moveBlock(Home, New->Start))
    return Views.cancel(*New);
  Spares[Count++] = New;
}

void Recycler::clear(ViewList &Views) {
  while (View *Spare = take()) {
    ViewList::skipBlock(*Spare);
    Views.leave(*Spare);
  }
}

} // namespace backstop::oscar
