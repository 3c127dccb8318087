//===- ThreadStack.cpp - The shadow of a thread's stack -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// pthread_getattr_np calls malloc, which gives the thread an arena of 64 MiB,
// and makes a system call that sandboxes forbid. So the bounds are first looked
// for in glibc's thread descriptor, by their values and not by their offset.
//
//===----------------------------------------------------------------------===//

#include "services/mirror/ThreadStack.h"
#include "arch/x86_64/CPU.h"
#include "arch/x86_64/Context.h"
#include "os/Memory.h"
#include "os/Threads.h"
#include "os/glibc/Process.h"
#include "services/mirror/Segment.h"
#include "services/mirror/slots/Header.h"

#include <pthread.h>
#include <sys/ucontext.h>

using namespace backstop;

/// The descriptor lies at the top of the thread's stack block and records that
/// block's start and size, side by side. Returns an empty range unless exactly
/// one pair of words describes a block that ends just above the descriptor.
Range backstop::findStackInDescriptor() {
  constexpr uintptr_t LeastDescriptorSize = 2048;
  uintptr_t Self = arch::threadPointer();
  const auto *Words = reinterpret_cast<const uintptr_t *>(Self);
  Range Found = {};
  for (size_t I = 1; I < LeastDescriptorSize / sizeof(*Words); ++I) {
    uintptr_t Start = Words[I - 1], Size = Words[I];
    // A small number followed by a pointer has such a sum too.
    if (Start >= Self || Size >= Start ||
        Start + Size < Self + LeastDescriptorSize ||
        Start + Size > Self + 2 * PageSize)
      continue;
    if (!Found.empty())
      return {};
    Found = {Start, Start + Size};
  }
  return Found;
}

static Range askLibcForStack() {
  pthread_attr_t Attributes;
  if (os::isMainThread() || pthread_getattr_np(pthread_self(), &Attributes))
    return {};
  void *Start = nullptr;
  size_t Size = 0;
  pthread_attr_getstack(&Attributes, &Start, &Size);
  pthread_attr_destroy(&Attributes);
  return {uintptr_t(Start), uintptr_t(Start) + Size};
}

Range backstop::findThreadStack() {
  Range Stack = findStackInDescriptor();
  return Stack.empty() ? askLibcForStack() : Stack;
}

/// Returns false only if the caller is on its thread's own stack, with nothing
/// above it that looks like a signal frame.
static bool mayBeInSignalHandler() {
  const auto Here = uintptr_t(__builtin_frame_address(0));
  if (!findStackInDescriptor().contains(Here))
    return true;
  for (uintptr_t At = Here; At < arch::threadPointer(); At += sizeof(At)) {
    const auto &Context = *reinterpret_cast<const ucontext_t *>(At);
    if (arch::looksLikeSignalContext(Context))
      return true;
  }
  return false;
}

bool backstop::setKeySafely(pthread_key_t Key, void *Value) {
  return (Key < libc::PreallocatedKeys || !mayBeInSignalHandler()) &&
         !pthread_setspecific(Key, Value);
}

void backstop::releaseThreadShadow() { releaseShadowOf(findThreadStack()); }

void backstop::releaseShadowOf(Range Stack) {
  uintptr_t Origin = processOrigin();
  if (!Origin || Stack.empty())
    return;
  // The page at each end may also serve a neighbouring stack.
  Range Pages =
      slotsOf(Origin, {Stack.Start + 16, Stack.End - 16}).innerPages();
  // Where a sparse mirror has no slots, the program may have data.
  forEachPartInMirror(Origin, Pages, [](Range Part) {
    if (os::advise(Part.Start, Part.size(), os::Advice::Discard) == -EINVAL)
      os::advise(Part.Start, Part.size(), os::Advice::DiscardLocked);
  });
}
