// A set-group-ID program takes neither options nor a symbolizer from its
// environment. The same program without the bit takes both.

// REQUIRES: setgid
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: cp %S/Inputs/fake-symbolizer.sh my-symbolizer
// RUN: %clang_shadowstack %s -o program
// DEFINE: %{run} = %run PATH=%t BACKSTOP_OPTIONS=abort_on_error=0:exitcode=20 ./program
// RUN: %{run} | FileCheck %s --check-prefix=CONTROL
// RUN: chgrp 65534 program && chmod g+s program
// RUN: %{run} > out && chmod g-s program
// RUN: FileCheck %s --input-file=out --implicit-check-not=fakeFunction

// CONTROL: AT_SECURE is 0, children get "abort_on_error=0:exitcode=20"
// CONTROL: #0 {{.*}} in fakeFunction
// CONTROL: EXITED WITH 20
// CHECK: AT_SECURE is 1, children get ""
// CHECK: the symbolizer did not run (external_symbolizer_path=my-symbolizer)
// CHECK: KILLED BY SIGABRT

#include "hijack.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>

const char *__backstop_default_options(void) {
  return "external_symbolizer_path=my-symbolizer";
}

int main(void) {
  fprintf(stderr, "AT_SECURE is %lu, children get \"%s\"\n",
          getauxval(AT_SECURE), getenv("BACKSTOP_OPTIONS"));
  hijack();
  return 0;
}
