// A flag that takes away what a mechanism needs is an error that names it.
//
// RUN: %clang_plain -O1 -S -emit-llvm %s -o %t.ll
// DEFINE: %{split} = not %llc %t.ll -o /dev/null -backstop-splitstack=abort
// DEFINE: %{shuffled} = %llc %t.ll -o /dev/null -backstop-diversify=abort -backstop-diversify-seed=1
// DEFINE: %{xor} = not %{shuffled} -backstop-diversify-returns=xor
//
// RUN: %{split} -basic-block-sections=all 2>&1 | FileCheck %s --check-prefix=LAYOUT -DNAME=splitstack
// RUN: not %{shuffled} -basic-block-sections=all 2>&1 | FileCheck %s --check-prefix=LAYOUT -DNAME=diversify
// LAYOUT: -fsanitize=[[NAME]] cannot protect 'get': -fbasic-block-sections or
//
// RUN: %{split} -enable-ipra 2>&1 | FileCheck %s --check-prefix=R11 -DNAME=splitstack
// RUN: %{xor} -enable-ipra 2>&1 | FileCheck %s --check-prefix=R11 -DNAME=diversify
// R11: -fsanitize=[[NAME]] cannot protect 'get': interprocedural allocation
//
// RUN: %{split} -tailcallopt 2>&1 | FileCheck %s --check-prefix=TAIL -DNAME=splitstack
// RUN: %{xor} -tailcallopt 2>&1 | FileCheck %s --check-prefix=TAIL -DNAME=diversify
// TAIL: -fsanitize=[[NAME]] cannot protect 'get': guaranteed tail calls
//
// Shuffling alone needs neither of those.
// RUN: %{shuffled} -enable-ipra -tailcallopt

int get(int *Pointer) { return *Pointer; }
