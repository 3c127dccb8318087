//===- Flags.cpp - The table of Backstop's flags --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// After a change here, regenerate the reference page:
//
//   backstop-clang --backstop-reference=markdown > docs/reference/flags.md
//
//===----------------------------------------------------------------------===//

#include "Flags.h"
#include "llvm/ADT/Twine.h"

using namespace backstop;
using namespace llvm;
using Kind = clang::SanitizerKind;

/// These claim fixed ranges of the address space, and so compete with the
/// mirror for its 64 TiB. They also put data below the code, and replace the
/// functions of libc whose arguments are range-checked.
static constexpr clang::SanitizerMask FixedLayout =
    Kind::Address | Kind::HWAddress | Kind::Memory | Kind::Thread |
    Kind::DataFlow | Kind::Leak | Kind::Type | Kind::NumericalStability;

/// The runtime needs a user-space process.
static constexpr clang::SanitizerMask Kernel =
    Kind::KernelAddress | Kind::KernelHWAddress | Kind::KernelMemory;

/// On x86-64 this is experimental. Its one mode that needs no special processor
/// crashes the program that tests the pairs, without Backstop too.
static constexpr clang::SanitizerMask Unsupported = Kind::HWAddress;

/// These sanitizers replace or intercept malloc.
static constexpr clang::SanitizerMask OwnHeap =
    FixedLayout | Kind::Scudo | Kind::Realtime;

static constexpr StringLiteral Layouts[] = {"parallel", "traditional"};
static constexpr StringLiteral Epilogues[] = {"check", "overwrite"};
static constexpr StringLiteral Returns[] = {"ret", "jump"};
static constexpr StringLiteral SavePoints[] = {"prologue", "call-site"};

static constexpr Choice ShadowStackChoices[] = {
    {"layout", Layouts,
     "Keep the copies in a mirror of the address space, or in a compact stack "
     "per thread. The second is slower, but needs neither `%gs` nor a large "
     "reservation, and catches a pivot to an older frame."},
    {"epilogue", Epilogues,
     "Compare the return address with its copy, or replace it without a "
     "report."},
    {"return", Returns,
     "A jump through the verified register closes the race between check and "
     "use. The object is then not marked as fit for a hardware shadow stack."},
    {"save", SavePoints,
     "Taking the address at the call site closes the race between call and "
     "save. Calls to other objects are then bound at load time."},
};

static constexpr BoolOption ShadowStackBoolOptions[] = {
    {"zero", false,
     "Clear a parallel copy when its function returns, so that an expired "
     "frame cannot be replayed."},
    {"elide", true,
     "Leave out the checks that are provably needless. Turn this off if one "
     "thread may corrupt another's stack."},
};

static constexpr StringLiteral Enforcements[] = {"both", "checks", "pkeys"};
static constexpr StringLiteral Levels[] = {"3", "2", "1", "0"};

static constexpr Choice XOMChoices[] = {
    {"enforce", Enforcements,
     "Range checks work on any processor. Protection keys cost nothing and "
     "stop libc and system calls too, but a program that asks for them alone "
     "does not start without them. `both` adds keys where they work."},
    {"opt", Levels,
     "0 saves the flags around every range check, and 1 only where they are "
     "live. 2 compares base registers. 3 coalesces, hoists and schedules, and "
     "keeps the bound in a register."},
};

static constexpr StringLiteral IsolatedAccesses[] = {"all", "writes"};

static constexpr BoolOption SplitStackBoolOptions[] = {
    {"isolate", false,
     "Range-check accesses, so that protected code cannot touch a return stack "
     "even when its address is known. `writes` needs fewer checks, and leaves "
     "the return stacks readable.",
     IsolatedAccesses},
};

static constexpr StringLiteral Disguises[] = {"none", "xor", "decoy"};

static constexpr Choice DiversifyChoices[] = {
    {"returns", Disguises,
     "Encrypt return addresses, with keys that are written into the code at "
     "start-up, or put a decoy beside each."},
};

static constexpr Number DiversifyNumbers[] = {
    {"seed", "N", std::nullopt, UINT64_MAX,
     "What decides the layout. It is kept in the section `.comment`, which is "
     "not loaded."},
    {"entropy", "BITS", 30, 4096,
     "Slice and pad each function until its pieces have this many bits' worth "
     "of orders. 0 shuffles whole functions only."},
};

static constexpr BoolOption FreeGuardBoolOptions[] = {
    {"sweep", false,
     "Reuse no freed address until a scan has found no pointer to it. This "
     "acts when an executable is linked, and sets the default of "
     "`freeguard_sweep`."},
};

static constexpr MechanismInfo
allocator(Mechanism Id, StringLiteral Macro, StringLiteral Help,
          ArrayRef<BoolOption> BoolOptions = {}) {
  return {Id, Macro, Help, {}, BoolOptions, OwnHeap | Kernel, {}, true};
}

static constexpr MechanismInfo Mechanisms[] = {
    {Mechanism::ShadowStack, "__SANITIZE_SHADOWSTACK__",
     "Keep a copy of each return address, and compare the two before "
     "returning.",
     ShadowStackChoices, ShadowStackBoolOptions,
     FixedLayout | Kernel | Kind::ShadowCallStack},
    {Mechanism::SplitStack,
     "__SANITIZE_SPLITSTACK__",
     "Keep return addresses on a stack of their own, and never with the data.",
     {},
     SplitStackBoolOptions,
     FixedLayout | Kernel | Kind::ShadowCallStack},
    {Mechanism::XOM,
     "__SANITIZE_XOM__",
     "Make the code execute-only, so that a stray read cannot disclose it.",
     XOMChoices,
     {},
     FixedLayout | Kernel},
    {Mechanism::Diversify,
     "__SANITIZE_DIVERSIFY__",
     "Shuffle the functions, and the blocks within each.",
     DiversifyChoices,
     {},
     Kernel | Unsupported,
     DiversifyNumbers},
    {Mechanism::HideCodePointers,
     "__SANITIZE_HIDE_CODE_POINTERS__",
     "Make pointers to functions lead to trampolines. Implies `xom`, and "
     "`diversify` with an entropy of 0.",
     {},
     {},
     FixedLayout | Kernel},
    allocator(Mechanism::FreeGuard, "__SANITIZE_FREEGUARD__",
              "Replace the heap with one that has random placement, guard "
              "pages and canaries, and that checks every `free`.",
              FreeGuardBoolOptions),
    allocator(Mechanism::Oscar, "__SANITIZE_OSCAR__",
              "Replace the heap with one in which each object has pages of its "
              "own, so that a use after `free` faults."),
};

static constexpr bool describesEachMechanism() {
  for (Mechanism Id : AllMechanisms)
    if (Mechanisms[to_underlying(Id)].Id != Id)
      return false;
  return true;
}
static_assert(
    std::size(Mechanisms) == NumMechanisms && describesEachMechanism(),
    "each mechanism of abi/Mechanisms.def needs a row, in the same order");

static constexpr GeneralFlag SharedFlags[] = {
    {"-fno-sanitize=", "LIST",
     "Turn mechanisms off. The last mention wins, and `all` includes "
     "Backstop's."},
    {"-fsanitize-trap=", "LIST",
     "On a violation, trap without a report. `all` includes Backstop's "
     "mechanisms, but for the allocators. Trapping wins over recovery, as in "
     "Clang."},
    {"-fno-sanitize-trap=", "LIST", "Undo `-fsanitize-trap=`."},
    {"-fsanitize-recover=", "LIST",
     "On a violation, report it, repair it if need be, and go on. `all` does "
     "not include Backstop's mechanisms: they must be named."},
    {"-fno-sanitize-recover=", "LIST",
     "Undo `-fsanitize-recover=`. `all` includes Backstop's mechanisms."},
    {"-fsanitize-ignorelist=", "FILE",
     "Leave the functions and files that FILE lists unprotected. Repeatable."},
    {"-fno-sanitize-ignorelist", "", "Forget the ignore lists named so far."},
    {"-shared-libsan", "",
     "Link the shared runtime. This is the default for shared libraries."},
    {"-static-libsan", "",
     "Link the static runtime. This is the default for executables."},
    {"-fno-sanitize-link-runtime", "",
     "Link no runtime, only the stubs that each module needs to reach one."},
    {"-fno-rtlib-add-rpath", "",
     "Do not add the shared runtime's directory to the run-time search path."},
    {"--help", "", "Print Clang's flags, then Backstop's."},
    {"--version", "",
     "Print Clang's version, then Backstop's and the plugin's SHA-256."},
};

static constexpr GeneralFlag DriverFlags[] = {
    {ClangFlag, "PATH",
     "Run this Clang instead of the one that Backstop was built with."},
    {ReferenceFlag, "markdown|roff", "Print the reference of these flags."},
};

std::string MechanismInfo::flag() const {
  return ("-fsanitize=" + name()).str();
}

std::string MechanismInfo::flag(const Choice &C, StringRef Value) const {
  return ("-fsanitize-" + name() + "-" + C.Name + "=" + Value).str();
}

std::string MechanismInfo::flag(const Number &N) const {
  return ("-fsanitize-" + name() + "-" + N.Name + "=").str();
}

std::string MechanismInfo::flag(const BoolOption &T, bool On) const {
  return ((On ? "-fsanitize-" : "-fno-sanitize-") + name() + "-" + T.Name)
      .str();
}

std::string MechanismInfo::scopedFlag(const BoolOption &T,
                                      StringRef Scope) const {
  return flag(T, true) + "=" + Scope.str();
}

const MechanismInfo *backstop::findSimilarMechanism(StringRef Name) {
  for (const MechanismInfo &M : Mechanisms)
    // Any three letters are close to any others.
    if (Name.edit_distance_insensitive(M.name()) <=
        std::min<size_t>(MaxTypoDistance, M.name().size() / 3))
      return &M;
  return nullptr;
}

ArrayRef<MechanismInfo> backstop::mechanisms() { return Mechanisms; }
ArrayRef<GeneralFlag> backstop::sharedFlags() { return SharedFlags; }
ArrayRef<GeneralFlag> backstop::driverFlags() { return DriverFlags; }
