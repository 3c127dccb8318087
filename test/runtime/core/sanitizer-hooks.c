// The public sanitizer hooks work alone, and beside UBSan's runtime, which
// brings its own definitions of them.

// DEFINE: %{check} = -O2 -g %s -o %t && rm -f %t.log.* && \
// DEFINE:   %run %t hooks | FileCheck %s && \
// DEFINE:   %run %t fd | FileCheck %s --check-prefix=FD && \
// DEFINE:   %run %t %t.log | FileCheck %s --check-prefix=PATH --implicit-check-not=ERROR && \
// DEFINE:   cat %t.log.* | FileCheck %s --check-prefix=FD
// RUN: %clang_shadowstack %{check}
// RUN: %clang_shadowstack -shared-libsan -Wl,-rpath,%build/lib/backstop %{check}
// RUN: %clang_shadowstack -fsanitize=undefined %{check}
// RUN: %clang_shadowstack -fsanitize=undefined -fuse-ld=lld %{check}

// CHECK: in main {{.*}}sanitizer-hooks.c
// CHECK: ERROR: Backstop: return-address-mismatch
// CHECK: summary hook: <SUMMARY: Backstop: return-address-mismatch {{.*}} in hijack>
// CHECK-NEXT: ==ABORTING
// CHECK-NEXT: death callback: the print hook saw the headline
// CHECK-NEXT: KILLED BY SIGABRT

// FD: ERROR: Backstop: return-address-mismatch
// FD: ==ABORTING

// PATH: logging to {{.*}}.log.{{[0-9]+$}}
// PATH: KILLED BY SIGABRT

#include "hijack.h"

#include <fcntl.h>
#include <sanitizer/common_interface_defs.h>
#include <stdio.h>
#include <string.h>

static int SawHeadline;

void __sanitizer_on_print(const char *Text) {
  SawHeadline |= strstr(Text, "ERROR: Backstop") != NULL;
}

void __sanitizer_report_error_summary(const char *Summary) {
  printf("summary hook: <%s>\n", Summary);
}

static void onDeath(void) {
  printf("death callback: the print hook %s the headline\n",
         SawHeadline ? "saw" : "missed");
}

int main(int Argc, char **Argv) {
  const char *Mode = Argv[Argc - 1];
  setvbuf(stdout, NULL, _IONBF, 0);
  if (!strcmp(Mode, "hooks")) {
    __sanitizer_set_death_callback(onDeath);
    __sanitizer_print_stack_trace();
  } else if (!strcmp(Mode, "fd")) {
    __sanitizer_set_report_fd((void *)(long)dup(STDERR_FILENO));
    dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
  } else {
    __sanitizer_set_report_path(Mode);
    printf("logging to %s\n", __sanitizer_get_report_path());
  }
  hijack();
  return 0;
}
