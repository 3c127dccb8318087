//===- Offsets.h - What Stub.S knows of Relay.h -----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Numbers that assembly and C++ share. Relay.h checks them.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_SPLITSTACK_SIGNALS_X86_64_OFFSETS_H
#define BACKSTOP_MECHANISMS_SPLITSTACK_SIGNALS_X86_64_OFFSETS_H

#define RELAY_ENTRIES 4
#define RELAY_ENTRY_SIZE 16

// These are offsets in a ucontext_t.
#define CONTEXT_REGISTER(Index) (40 + 8 * (Index))
#define CONTEXT_MASK 296
// The kernel puts the siginfo_t here.
#define CONTEXT_SIZE 304

// From the slot of a handler's context to its Delivery. This aligns it, and
// clears the words that the handler's own entry writes.
#define DELIVERY_ABOVE_SLOT 20

// The stub calls a handler with rsp this far below the handler's context.
#define CONTEXT_ABOVE_RSP 16

#define DELIVERY_CONTEXT 8
#define DELIVERY_COPY 312
#define DELIVERY_INFO 320
#define DELIVERY_HANDLER 328
#define DELIVERY_MASK 336
#define DELIVERY_FOR_UNWINDERS 344
#define DELIVERY_STACK_CHANGES 352
#define DELIVERY_SIGNAL 360

#endif // BACKSTOP_MECHANISMS_SPLITSTACK_SIGNALS_X86_64_OFFSETS_H
