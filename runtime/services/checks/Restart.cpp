//===- Restart.cpp - Putting libraries back above the code ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The kernel keeps the stack's limit free below the stack. A huge limit so puts
// libraries and mappings below a PIE, where every read of them takes a check's
// slow path. That is decided at execve, so the program is executed once more
// with a smaller limit, and then gets its own limit back.
//
// The smaller limit itself tells the second run what to restore. So nothing is
// added to the environment, and a run that sees such a limit never restarts.
//
//===----------------------------------------------------------------------===//

#include "core/Options.h"
#include "core/Print.h"
#include "os/Files.h"
#include "os/Process.h"
#include "services/checks/ChecksExports.h"

#include <sys/auxv.h>

using namespace backstop;

// A marked limit is Base + 8 * KiB + Tag, where KiB is the original limit, or
// zero for the hard limit. No shell sets one that is odd.
constexpr rlim_t Base = rlim_t(1) << 40, Tag = 5;

static bool isMarked(rlim_t Limit) {
  return Limit / Base == 1 && Limit % 8 == Tag;
}

/// Returns zero for a limit that cannot be represented.
static rlim_t mark(const rlimit &Original) {
  if (Original.rlim_cur == Original.rlim_max)
    return Base + Tag;
  rlim_t KiB = Original.rlim_cur / 1024;
  return Original.rlim_cur % 1024 || KiB >= Base / 8 ? 0 : Base + 8 * KiB + Tag;
}

static rlim_t unmark(const rlimit &Marked) {
  rlim_t KiB = Marked.rlim_cur % Base / 8;
  return KiB ? KiB * 1024 : Marked.rlim_max;
}

static rlimit getLimit() { return os::getLimit(RLIMIT_STACK, /*Fallback=*/0); }

/// Reads the limit back, because emulators accept a change and ignore it.
static bool setLimit(const rlimit &Limit) {
  os::changeLimit(0, RLIMIT_STACK, &Limit, nullptr);
  return getLimit().rlim_cur == Limit.rlim_cur;
}

constexpr char Self[] = "/proc/self/exe";

static bool isSelf(const char *Path) { return os::isSameFile(Self, Path); }

static bool isScript(const char *Path) {
  char Start[3];
  os::readFile(Path, Start, sizeof(Start));
  return stringsEqual(Start, "#!");
}

/// Repeats the original call if it can, since the path given there becomes the
/// process's name and AT_EXECFN.
static long execute(char **Argv, char **Envp) {
  auto *Path = reinterpret_cast<const char *>(getauxval(AT_EXECFN));
  if (Path && isSelf(Path))
    return os::execute(Path, Argv, Envp);
  // For a script, the kernel has put us and at most one option in front.
  if (Path && Argv[0] && isSelf(Argv[0]) && isScript(Path))
    for (int I = 1; I <= 2 && Argv[I]; ++I)
      if (stringsEqual(Argv[I], Path))
        return os::execute(Path, Argv + I, Envp);
  return os::execute(Self, Argv, Envp);
}

/// Returns only on failure, with the cause.
static const char *restart(const rlimit &Original, char **Argv, char **Envp) {
  if (!options().Reexec)
    return "xom_reexec=0";
  if (isSecureExecution())
    return "the program is privileged";
  if (Original.rlim_cur < 2 * Base)
    return "the stack limit is not the cause";
  rlim_t Marked = mark(Original);
  if (!Marked || !setLimit({Marked, Original.rlim_max}))
    return "the stack limit cannot be changed and restored";
  verbose(1, "executing the program again, to put libraries above its code");
  long Error = execute(Argv, Envp);
  setLimit(Original);
  return describeError(Error);
}

size_t __backstop_checks_restore_order_v1(uintptr_t Code, char **Argv,
                                          char **Envp) {
  // A second mechanism would find the limit restored, and restart for ever.
  BACKSTOP_ALWAYS_WRITTEN static bool Done;
  if (Done)
    return 0;
  Done = true;
  rlimit Limit = getLimit();
  if (isMarked(Limit.rlim_cur)) {
    Limit.rlim_cur = unmark(Limit);
    setLimit(Limit);
    constexpr size_t GlibcDefault = 2 << 20;
    return Limit.rlim_cur == RLIM_INFINITY ? GlibcDefault
                                           : alignUp(Limit.rlim_cur, PageSize);
  }
  // The loader is the first thing that the kernel maps after the executable.
  uintptr_t Loader = getauxval(AT_BASE);
  if (Loader && Loader < Code) {
    initCommon(Envp);
    verbose(1, "libraries lie below the code, which slows range checks: %s",
            restart(Limit, Argv, Envp));
  }
  return 0;
}
