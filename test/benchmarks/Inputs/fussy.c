// Stands for an allocator that cannot run the program which $REFUSE names.

#define _GNU_SOURCE
#include <err.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>

__attribute__((constructor)) static void refuse(void) {
  const char *Pattern = getenv("REFUSE");
  if (Pattern && fnmatch(Pattern, program_invocation_short_name, 0) == 0)
    errx(7, "ERROR: out of mappings; raise /proc/sys/vm/max_map_count");
}
