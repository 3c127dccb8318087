// The environment decides whether code refers to the runtime.
//
// DEFINE: %{llc} = %llc %t.ll -relocation-model=static
// RUN: %clang_plain -O1 -fno-pie -S -emit-llvm %s -o %t.ll
// RUN: %{llc} -backstop-xom=abort -o - | FileCheck %s --check-prefix=RUNTIME --implicit-check-not=xom_handler
// RUN: %{llc} -backstop-xom=abort -backstop-environment=freestanding -o - | \
// RUN:   FileCheck %s --check-prefix=ALONE --implicit-check-not=.init_array
// RUNTIME: .init_array
// ALONE: __backstop_xom_handler
//
// A freestanding file may still be part of a process.
// RUN: %{llc} -backstop-shadowstack=abort -backstop-environment=freestanding -o - | FileCheck %s --check-prefix=RUNTIME
//
// A kernel has no runtime.
// RUN: %{llc} -backstop-shadowstack=abort -backstop-environment=kernel -o - | not grep -e __backstop_ -e init_array
// RUN: %{llc} -backstop-xom=abort -backstop-diversify=abort -backstop-diversify-seed=1 -backstop-environment=kernel -o - | \
// RUN:   not grep -e __backstop_xom -e __backstop_diversify -e init_array
// DEFINE: %{kernel} = not %{llc} -backstop-environment=kernel -o /dev/null
// RUN: %{kernel} -backstop-splitstack=abort 2>&1 | FileCheck %s --check-prefix=KERNEL -DNAME=splitstack
// KERNEL: -fsanitize=[[NAME]] needs Backstop's runtime library, which kernel
//
// The environment travels in the IR, and a second compile keeps it.
// RUN: %opt -passes=backstop-request -backstop-xom=abort -backstop-environment=freestanding -S %t.ll -o %t.first.ll
// RUN: %opt -passes=backstop-request -backstop-xom=abort -S %t.first.ll -o %t.second.ll
// RUN: %llc < %t.second.ll | FileCheck %s --check-prefix=ALONE --implicit-check-not=.init_array

int get(int *Pointer) { return *Pointer; }
