//===- LinkArgs.cpp - Clang's arguments for linking -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Additions go before the user's arguments, so that the user's win, except
// for the libraries that must follow the objects that refer to them.
//
//===----------------------------------------------------------------------===//

#include "LinkArgs.h"
#include "Archives.h"
#include "CompileArgs.h"
#include "Linker.h"
#include "MemoryFile.h"
#include "abi/Symbols.h"
#include "clang/Options/Options.h"
#include "llvm/ADT/STLExtras.h"

using namespace backstop;
using namespace clang::options;
using namespace llvm;
using namespace llvm::opt;

namespace {

/// An object with interposers, and the start-up steps that they need.
struct ExecutablePart {
  /// The object is linked if any of these mechanisms is on.
  std::array<std::optional<Mechanism>, 5> Mechanisms;
  /// Followed by "dynamic-exe.o" or "static-exe.o".
  StringLiteral Prefix;
  /// The functions that the object for static links intercepts.
  ArrayRef<StringLiteral> Wrapped;
};
enum class Runtime { None, Static, Shared };

class LinkArgs : Invocation {
public:
  explicit LinkArgs(const Invocation &Call) : Invocation(Call) {}

  std::vector<std::string> build();

private:
  void addLinkerChoice();
  void addLinkerWrapper();
  void addLayout();
  void addSplitStackLayout();
  void addShuffledLayout();
  void addInput(StringRef Name);
  void addArchive(StringRef Name);
  void addStaticRuntime();
  void addExecutablePart(const ExecutablePart &Part);
  void addStaticAllocator();
  void addSharedAllocator();
  void addAllocator();
  void addRunPath(const Twine &Directory);
  void addLeadingLibraries();
  void addUserArgs();
  void addTrailingLibraries();
  bool avoidsArchives() const;
  Runtime runtime() const;
  Runtime allocatorRuntime() const;
  bool movesLargeCode() const;

  void add(const Twine &Arg) { Out.push_back(Arg.str()); }
  /// Unlike a plain input this escapes -x, and unlike -Wl, it keeps commas.
  void addForLinker(const Twine &Arg) {
    add("-Xlinker");
    add(Arg);
  }
  void addUndefined(StringRef Symbol) { addForLinker("--undefined=" + Symbol); }

  std::vector<std::string> Out;
};
} // namespace

static constexpr StringLiteral SignalsWrapped[] = {
    "sigaction", "signal",   "execve",  "__execve",
    "fexecve",   "execveat", "__spawni"};
static constexpr StringLiteral SplitStackWrapped[] = {"__longjmp_chk"};
static constexpr StringLiteral MirrorWrapped[] = {
    "pthread_create",    "thrd_create",     "timer_create", "mlockall",
    "__libc_start_main", "_longjmp_unwind", "setcontext",   "swapcontext",
    "ssignal",           "bsd_signal",      "abort"};
static constexpr StringLiteral WaitsWrapped[] = {"sigsuspend", "ppoll",
                                                 "pselect", "epoll_pwait"};

static constexpr ExecutablePart ExecutableParts[] = {
    {{Mechanism::XOM}, "libbackstop-xom-", {}},
    {{Mechanism::XOM, Mechanism::ShadowStack, Mechanism::SplitStack,
      Mechanism::FreeGuard, Mechanism::Oscar},
     "libbackstop-signals-",
     SignalsWrapped},
    {{Mechanism::ShadowStack, Mechanism::SplitStack},
     "libbackstop-",
     MirrorWrapped},
    {{Mechanism::SplitStack}, "libbackstop-splitstack-", SplitStackWrapped}};

static constexpr StringLiteral HeapWrapped[] = {
    "sigsuspend",   "__xpg_sigpause", "ppoll",   "epoll_pwait",
    "epoll_pwait2", "pselect",        "syscall", "recvmsg",
    "sigaltstack",  "mmap",           "mmap64",  "mremap"};
static constexpr ExecutablePart HeapPart = {
    {}, "libbackstop-heap-", HeapWrapped};
/// Serves the mirror in a static executable, unless HeapPart wraps those names.
static constexpr ExecutablePart WaitsPart = {
    {}, "libbackstop-waits-", WaitsWrapped};
/// Serves an allocator in a static executable, unless the mirror's part does.
static constexpr StringLiteral ThreadsWrapped[] = {"pthread_create"};
static constexpr ExecutablePart ThreadsPart = {
    {}, "libbackstop-threads-", ThreadsWrapped};
static constexpr StringLiteral OscarWrapped[] = {"_Fork"};
static constexpr ExecutablePart OscarPart = {
    {}, "libbackstop-oscar-", OscarWrapped};

/// What an allocator defines and libc may not. The linker exports the rest of
/// its own accord.
static constexpr StringLiteral AllocatorExports[] = {
    "_Znwm*", "_Znam*",     "_ZdlPv*",           "_ZdaPv*",
    "cfree",  "free_sized", "free_aligned_sized"};

/// operator new refers weakly to std::__throw_bad_alloc, which takes nothing
/// out of an archive. Asking for that itself would fail in a C program, so
/// these are its neighbours in libstdc++.a and in libc++.a.
static constexpr StringLiteral BadAllocNeighbours[] = {
    "_ZSt16__throw_bad_castv", "_ZSt7nothrow"};

static bool hasMirror(const Request &R) {
  return R.find(Mechanism::ShadowStack) || R.find(Mechanism::SplitStack);
}

/// Whether the user provides all that the mechanisms need.
static bool linksWithoutRuntime(const InputArgList &Args, const Request &R) {
  Environment Where = predictEnvironment(Args);
  if (Where == Environment::Kernel && any_of(R.Enabled, [](const Setting &S) {
        return hasKernelForm(S.Info->Id);
      }))
    return true;
  return !hasRuntime(Where) && Args.hasArg(OPT_nostdlib) &&
         all_of(R.Enabled,
                [](const Setting &S) { return isRuntimeOptional(S.Info->Id); });
}

bool backstop::arrangesLayout(const InputArgList &Args, const Request &R,
                              const Job &J, Mechanism Id) {
  return R.find(Id) && J.Last == Stage::Link &&
         J.Produces != Output::Relocatable && !linksWithoutRuntime(Args, R);
}

/// Inputs can be bitcode although the link has no -flto, so lld always gets
/// the plugin. It loads it only if it meets bitcode.
void LinkArgs::addLinkerChoice() {
  if (J.switchesToLLD())
    add("-fuse-ld=lld");
  if (J.usesOwnLLD())
    addForLinker("--load-pass-plugin=" + plugin());
}

static bool linksWithLLD(const Job &J) {
  return J.usesOwnLLD() || J.LinksWith == Linker::OtherLLD;
}

/// Whether the link needs large-lld.ld. That needs a .text, which the start
/// files provide.
bool LinkArgs::movesLargeCode() const {
  if (!linksWithLLD(J))
    return false;
  return arrangesLayout(Args, R, J, Mechanism::XOM) ||
         (!R.Enabled.empty() && runtime() != Runtime::None &&
          !J.HasLinkerScript && !Args.hasArg(OPT_nostdlib, OPT_nostartfiles));
}

/// Puts the program in ld/ between Clang and the linker.
void LinkArgs::addLinkerWrapper() {
  add("--ld-path=" + library(linksWithLLD(J) ? "linker/ld.lld" : "linker/ld"));
  addForLinker("--backstop-linker=" + J.LinkerPath);
  if (J.mayHideExports())
    addForLinker("--backstop-keep-exports");
  if (checksResolvers(R, J))
    addForLinker("--backstop-resolvers");
  if (!R.find(Mechanism::SplitStack))
    return;
  // The user's ignore lists are not meant for the code that it compiles.
  Request Everything = R;
  Everything.IgnoreLists.clear();
  addForLinker("--backstop-compiler=" + J.ClangPath);
  for (const std::string &Word : pluginArgs({Args, Everything, J, Prefix}))
    addForLinker("--backstop-compiler=" + Word);
}

void LinkArgs::addLayout() {
  bool IsLLD = linksWithLLD(J);
  addForLinker("--script=" +
               library(IsLLD ? "layout-lld.ld" : "layout-gnu.ld"));
  // They would tell where each function and each call is.
  if (R.find(Mechanism::Diversify))
    addForLinker("--script=" +
                 library(IsLLD ? "tables-lld.ld" : "tables-gnu.ld"));
  // Otherwise the data's mappings would show the code's first and last page.
  addForLinker("-zseparate-code");
  // The checks take their bounds from the global offset table.
  addForLinker("-zrelro");
  if (J.usesOwnLLD())
    addForLinker("-zlrodata-after-bss");
  // lld defines this only if it is wanted before LTO, and the runtime's part
  // that wants it is drawn in after.
  if (IsLLD)
    addUndefined("__ehdr_start");
}

void LinkArgs::addSplitStackLayout() {
  addForLinker("--script=" + library("splitstack.ld"));
  // The process's signal handlers may come to lead through this runtime.
  if (J.Produces == Output::SharedLibrary && runtime() == Runtime::Static)
    addForLinker("-znodelete");
  // Calls know the protected functions by bounds in the global offset table.
  addForLinker("-zrelro");
}

void LinkArgs::addShuffledLayout() {
  addForLinker("--script=" + library("diversify.ld"));
  // Other objects' profiles may name the shuffled functions.
  if (J.usesOwnLLD())
    addForLinker("--call-graph-profile-sort=none");
  // Lazy binding would overwrite the decoy on its way to another module.
  if (R.find(Mechanism::Diversify)->has("-fsanitize-diversify-returns=decoy"))
    addForLinker("-znow");
}

Runtime LinkArgs::runtime() const {
  if (J.Produces == Output::Relocatable || linksWithoutRuntime(Args, R) ||
      !Args.hasFlag(OPT_fsanitize_link_runtime, OPT_fno_sanitize_link_runtime,
                    true))
    return Runtime::None;
  return Args.hasFlag(OPT_shared_libsan, OPT_static_libsan,
                      J.Produces == Output::SharedLibrary)
             ? Runtime::Shared
             : Runtime::Static;
}

/// A process has one heap, so a library leaves the choice to the executable.
Runtime LinkArgs::allocatorRuntime() const {
  return R.allocator() && J.Produces != Output::SharedLibrary ? runtime()
                                                              : Runtime::None;
}

/// --exclude-libs would hide what an archive exports, but not from an object.
bool LinkArgs::avoidsArchives() const {
  return J.ExcludesLibraries && J.Produces == Output::Executable;
}

/// Where OpenMP's device is a processor, Clang links the device's image with
/// every archive of the host's link. It does not look into a linker script.
void LinkArgs::addInput(StringRef Name) {
  if (!Args.hasArg(OPT_offload_targets_EQ, OPT_offload_link))
    return addForLinker(library(Name));
  Expected<std::string> Script =
      createMemoryFile("INPUT(\"" + library(Name) + "\")\n");
  if (!Script)
    reportFatalUsageError(Script.takeError());
  addForLinker(*Script);
}

void LinkArgs::addArchive(StringRef Name) {
  addInput(avoidsArchives() ? (Name.drop_back() + "o").str() : Name.str());
}

/// A module takes only the members that it uses. What other libraries need
/// besides, they find in libbackstop-rt.so.
void LinkArgs::addStaticRuntime() {
  if (J.Produces == Output::SharedLibrary)
    addInput("libbackstop-library.o");
  // Each name stands for its member. Without them, a library among the inputs
  // that has its own copy of the runtime would serve this module.
  addUndefined(symbols::CoreMember);
  if (const Setting *S = R.find(Mechanism::ShadowStack)) {
    addUndefined(symbols::ShadowStackMismatchAbort);
    if (S->has("-fsanitize-shadowstack-layout=traditional"))
      addUndefined(symbols::TraditionalMember);
  }
  if (R.find(Mechanism::SplitStack))
    addUndefined(symbols::SplitStackMember);
  if (R.find(Mechanism::Diversify))
    addUndefined(symbols::DiversifyMember);
  if (R.allocator())
    addUndefined(symbols::HeapMember);
  addArchive("libbackstop-rt.a");
}

void LinkArgs::addExecutablePart(const ExecutablePart &Part) {
  if (J.Produces == Output::Executable)
    addInput((Part.Prefix + "dynamic-exe.o").str());
  if (J.Produces != Output::StaticExecutable)
    return;
  addInput((Part.Prefix + "static-exe.o").str());
  for (StringRef Function : Part.Wrapped) {
    addForLinker("--wrap=" + Function);
    // lld leaves out a wrapped function if the only plain reference is weak.
    addUndefined(Function);
  }
}

void LinkArgs::addRunPath(const Twine &Directory) {
  if (Args.hasFlag(OPT_frtlib_add_rpath, OPT_fno_rtlib_add_rpath, true))
    addForLinker("-rpath=" + Directory);
}

void LinkArgs::addStaticAllocator() {
  addForLinker("--whole-archive");
  addArchive(("libbackstop-" + R.allocator()->Info->name() + ".a").str());
  addForLinker("--no-whole-archive");
  addExecutablePart(HeapPart);
  if (J.Produces == Output::StaticExecutable && !hasMirror(R))
    addExecutablePart(ThreadsPart);
  if (R.find(Mechanism::Oscar))
    addExecutablePart(OscarPart);
  for (StringRef Symbol : BadAllocNeighbours)
    addUndefined(Symbol);
  if (J.Produces == Output::Executable)
    for (StringRef Pattern : AllocatorExports)
      addForLinker("--export-dynamic-symbol=" + Pattern);
}

/// The loader must search it before any other library that has a malloc.
void LinkArgs::addSharedAllocator() {
  addForLinker("--no-as-needed");
  addForLinker("-Bdynamic");
  addForLinker(Prefix + "/lib/libbackstop-" + R.allocator()->Info->name() +
               ".so");
}

void LinkArgs::addAllocator() {
  if (const Setting *S = R.find(Mechanism::FreeGuard);
      S && S->has("-fsanitize-freeguard-sweep"))
    addInput("libbackstop-sweep.o");
  addForLinker("--push-state");
  if (allocatorRuntime() == Runtime::Static)
    addStaticAllocator();
  else
    addSharedAllocator();
  addForLinker("--pop-state");
}

/// These come first so that the runtime's .preinit_array entry does.
void LinkArgs::addLeadingLibraries() {
  if (runtime() == Runtime::None)
    return;
  // lld runs ifunc resolvers in the order in which it has met their names.
  if (J.Produces == Output::Executable && R.find(Mechanism::ShadowStack)) {
    add("-u");
    add(symbols::FirstIfunc);
  }
  for (const ExecutablePart &Part : ExecutableParts)
    if (any_of(Part.Mechanisms,
               [&](std::optional<Mechanism> Id) { return Id && R.find(*Id); }))
      addExecutablePart(Part);
  if (J.Produces == Output::StaticExecutable && hasMirror(R) && !R.allocator())
    addExecutablePart(WaitsPart);
  if (runtime() == Runtime::Static)
    addStaticRuntime();

  // Libraries then share the executable's runtime, and its sanitizer hooks.
  if (J.Produces == Output::Executable)
    for (StringRef Pattern : {"__backstop_*", "__sanitizer_*"})
      addForLinker("--export-dynamic-symbol=" + Pattern);
  // gold takes no pattern in that option.
  if (J.Produces == Output::Executable && J.LinksWith == Linker::Other)
    addForLinker("--dynamic-list=" + library("exports.list"));
  // Each library calls this as it starts, which tells the runtime of it.
  if (J.Produces == Output::Executable && R.find(Mechanism::XOM))
    addForLinker("--export-dynamic-symbol=__gmon_start__");
}

/// Everything after "--" is a file name, so it is dropped to let more follow.
void LinkArgs::addUserArgs() {
  const Arg *Rest = Args.getLastArg(OPT__DASH_DASH);
  size_t Dropped = Rest ? Rest->getNumValues() + 1 : 0;
  append_range(Out, drop_end(R.ClangArgs, Dropped));
  if (Rest)
    for (StringRef File : Rest->getValues())
      add(asInputFile(File));
}

void LinkArgs::addTrailingLibraries() {
  if (J.Produces == Output::Relocatable || linksWithoutRuntime(Args, R))
    return;
  // The user's arguments may have left --whole-archive or -Bstatic in force.
  addForLinker("--push-state");
  addForLinker("--no-whole-archive");
  addInput("libbackstop-module.a");
  // The objects may use more of the runtime than the flags of the link say.
  if (runtime() == Runtime::Static && !avoidsArchives())
    addInput("libbackstop-rt.a");
  if (allocatorRuntime() == Runtime::Shared) {
    // The allocator's library holds the whole runtime.
    addRunPath(Prefix + "/lib");
  } else if (runtime() == Runtime::Shared) {
    addForLinker("-Bdynamic");
    // Without instrumented code, only calls of backstop.h need it.
    if (!R.needsPlugin())
      addForLinker("--as-needed");
    addForLinker(library("libbackstop-rt.so"));
    addRunPath(libraryDir());
  }
  addForLinker("--pop-state");
}

std::vector<std::string> LinkArgs::build() {
  if (arrangesLayout(Args, R, J, Mechanism::XOM))
    addLayout();
  if (arrangesLayout(Args, R, J, Mechanism::SplitStack))
    addSplitStackLayout();
  if (arrangesLayout(Args, R, J, Mechanism::Diversify))
    addShuffledLayout();
  if (movesLargeCode())
    addForLinker("--script=" + library("large-lld.ld"));
  addLeadingLibraries();
  const bool HasAllocator = allocatorRuntime() != Runtime::None;
  const bool DefersAllocator = HasAllocator && hasOperatorsInArchive(Args);
  if (HasAllocator && !DefersAllocator)
    addAllocator();
  addUserArgs();
  if (DefersAllocator)
    addAllocator();
  if (R.needsPlugin())
    addLinkerChoice();
  if (wrapsLinker(R, J))
    addLinkerWrapper();
  addTrailingLibraries();
  return std::move(Out);
}

std::vector<std::string> backstop::linkArgs(const Invocation &Call) {
  return LinkArgs(Call).build();
}
