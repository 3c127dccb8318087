//===- Annotations.cpp - Public functions that mechanisms serve -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Every executable has these functions of backstop.h, because a library may
// bind them before another library brings in the mechanism that serves them.
// Without that mechanism they do only what is left to do.
//
//===----------------------------------------------------------------------===//

#include "arch/x86_64/Context.h"
#include "backstop/backstop.h"
#include "core/CodeAccess.h"
#include "core/Hooks.h"
#include "core/Print.h"

using namespace backstop;

bool __backstop_set_code_access_v1(bool Allowed) {
  auto *Set = hook::SetCodeAccess.first();
  return Set && Set(Allowed);
}

void *__backstop_copy_code(void *To, const void *From, size_t Size) {
  CodeAccess Access;
  copyBytes(To, From, Size);
  return To;
}

static void setRegister(void *Context, arch::Register Which,
                        const void *Value) {
  arch::setRegister(static_cast<ucontext_t *>(Context)->uc_mcontext, Which,
                    uintptr_t(Value));
  for (auto *Set : hook::SetSignalRegister)
    Set(Context, int(Which), uintptr_t(Value));
}

void __backstop_set_signal_pc(void *Context, const void *Pc) {
  setRegister(Context, arch::Register::Pc, Pc);
}

void __backstop_set_signal_sp(void *Context, const void *Rsp, const void *R14) {
  setRegister(Context, arch::Register::Sp, Rsp);
  setRegister(Context, arch::Register::DataSp, R14);
}

void __backstop_note_stack(const void *Start, size_t Size) {
  for (auto *Note : hook::NoteStack)
    Note(Start, Size);
}

void __backstop_forget_stack(const void *Start, size_t Size) {
  for (auto *Forget : hook::ForgetStack)
    Forget(Start, Size);
}

size_t __backstop_return_addresses_size(const void *Start, size_t Size) {
  auto *Measure = hook::ReturnAddressesSize.first();
  return Measure ? Measure(Start, Size) : 0;
}

backstop_return_addresses __backstop_save_return_addresses(const void *Start,
                                                           size_t Size) {
  auto *Save = hook::SaveReturnAddresses.first();
  return Save ? Save(Start, Size) : 0;
}

/// A handle other than zero can only have come from the hook that saves.
template <typename Function>
static Function *serverOf(Hook<Function> Wanted, uint64_t Handle) {
  Function *Found = Wanted.first();
  if (!Found)
    fatal("bad-stack-copy",
          "0x%lx names no saved return addresses\nHINT: the handle has been "
          "released or overwritten",
          Handle);
  return Found;
}

void __backstop_restore_return_addresses(backstop_return_addresses Saved,
                                         const void *Start, size_t Size) {
  if (Saved)
    serverOf(hook::RestoreReturnAddresses, Saved)(Saved, Start, Size);
}

void __backstop_release_return_addresses(backstop_return_addresses Saved) {
  if (Saved)
    serverOf(hook::ReleaseReturnAddresses, Saved)(Saved);
}
