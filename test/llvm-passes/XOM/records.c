// Each function gets a record for each mechanism, through LTO too.
//
// DEFINE: %{records} = %s -o %t && python3 %S/../Support/Inputs/records.py %t | FileCheck %s
// RUN: %clang_xom -O1 %{records} -DOUTCOME=1 -DFLAGS=48
// RUN: %clang_xom -O1 -flto=thin -fsanitize=shadowstack %{records} -DOUTCOME=1 -DFLAGS=48
// RUN: %clang_xom -O1 -fsanitize-xom-enforce=pkeys -fsanitize-trap=xom %{records} -DOUTCOME=2 -DFLAGS=57
// RUN: %clang_xom -O1 -fsanitize-xom-enforce=checks -fsanitize-xom-opt=1 -fPIC %{records} -DOUTCOME=1 -DFLAGS=84
// CHECK: excluded version=2 mechanism=2 outcome=7
// CHECK: main version=2 mechanism=2 outcome=[[OUTCOME]] flags=[[FLAGS]]

#include <backstop/backstop.h>

BACKSTOP_NO_XOM int excluded(char **Argv) { return **Argv; }

int main(int Argc, char **Argv) { return excluded(Argv) + *Argv[Argc - 1]; }
