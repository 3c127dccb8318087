//===- Resolvers.cpp - Libraries that call an executable too early --------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Resolvers.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCDisassembler/MCDisassembler.h"
#include "llvm/MC/MCInstrAnalysis.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCRegisterInfo.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/MCTargetOptions.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Support/WithColor.h"

using namespace backstop;
using namespace backstop::ld;
using namespace llvm;

namespace {
/// An instruction that may run early.
struct Place {
  const Image *Module;
  uint64_t Address;
  /// The latest symbol on the way to it.
  StringRef Symbol;
};

/// Follows the branches and the calls of one process.
class Walk {
public:
  Walk(const Image &Executable, ArrayRef<const Image *> Libraries);

  /// Gives the executable's symbol by which \p Resolver reaches code that needs
  /// a shadow stack, or an empty string.
  StringRef findEarlyCall(const Image &Library, uint64_t Resolver);

private:
  void addDefinitionOf(StringRef Name);
  void addSuccessorsOf(const Place &Here);

  const Image &Executable;
  ArrayRef<const Image *> Libraries;
  std::vector<Place> Pending;
  /// The symbols whose addresses the present resolver loads.
  SmallVector<StringRef> Loaded;
  bool CallsPointer = false;
  DenseSet<std::pair<const Image *, uint64_t>> Seen;

  const Triple Machine{"x86_64-unknown-linux-gnu"};
  const MCTargetOptions Options;
  std::unique_ptr<MCRegisterInfo> Registers;
  std::unique_ptr<MCAsmInfo> Syntax;
  std::unique_ptr<MCSubtargetInfo> Subtarget;
  std::unique_ptr<MCInstrInfo> Opcodes;
  std::unique_ptr<MCContext> Context;
  std::unique_ptr<MCDisassembler> Disassembler;
  std::unique_ptr<MCInstrAnalysis> Analysis;
};
} // namespace

Walk::Walk(const Image &Executable, ArrayRef<const Image *> Libraries)
    : Executable(Executable), Libraries(Libraries) {
  LLVMInitializeX86TargetInfo();
  LLVMInitializeX86TargetMC();
  LLVMInitializeX86Disassembler();
  std::string Unused;
  const Target &X86 = *TargetRegistry::lookupTarget(Machine, Unused);
  Registers.reset(X86.createMCRegInfo(Machine));
  Syntax.reset(X86.createMCAsmInfo(*Registers, Machine, Options));
  Subtarget.reset(X86.createMCSubtargetInfo(Machine, "", ""));
  Opcodes.reset(X86.createMCInstrInfo());
  Context = std::make_unique<MCContext>(Machine, Syntax.get(), Registers.get(),
                                        Subtarget.get());
  Disassembler.reset(X86.createMCDisassembler(*Subtarget, *Context));
  Analysis.reset(X86.createMCInstrAnalysis(Opcodes.get()));
}

void Walk::addDefinitionOf(StringRef Name) {
  // The runtime's own functions, and its weak stand-ins, are ready at any time.
  if (Name.starts_with("__backstop_"))
    return;
  if (const ELFT::Sym *Own = Executable.Exports.lookup(Name)) {
    if (Own->getBinding() != ELF::STB_WEAK ||
        Executable.Records.contains(Own->st_value))
      Pending.push_back({&Executable, Own->st_value, Name});
    return;
  }
  for (const Image *Library : Libraries)
    if (const ELFT::Sym *Found = Library->Exports.lookup(Name))
      return Pending.push_back({Library, Found->st_value, Name});
}

void Walk::addSuccessorsOf(const Place &Here) {
  const auto &[Module, Address, Symbol] = Here;
  MCInst Inst;
  uint64_t Size, Target;
  if (Disassembler->getInstruction(Inst, Size, Module->codeAt(Address), Address,
                                   nulls()) != MCDisassembler::Success)
    return;
  const MCInstrDesc &Kind = Opcodes->get(Inst.getOpcode());
  const std::optional<uint64_t> Word = Analysis->evaluateMemoryOperandAddress(
      Inst, Subtarget.get(), Address, Size);
  const StringRef Name = Word ? Module->References.lookup(*Word) : "";
  if (!Kind.isCall() && !Kind.isBranch()) {
    // A resolver loads the address of each library function that it may choose.
    if (Executable.Exports.contains(Name))
      Loaded.push_back(Name);
  } else if (Analysis->evaluateBranch(Inst, Address, Size, Target)) {
    Pending.push_back({Module, Target, Symbol});
  } else if (!Name.empty()) {
    addDefinitionOf(Name);
  } else {
    CallsPointer |= Kind.isCall();
  }
  while (CallsPointer && !Loaded.empty())
    addDefinitionOf(Loaded.pop_back_val());
  // A function may end with a call that does not return.
  if (!Kind.isReturn() && !Kind.isBarrier() && !Kind.isTrap() &&
      !Module->Functions.contains(Address + Size))
    Pending.push_back({Module, Address + Size, Symbol});
}

StringRef Walk::findEarlyCall(const Image &Library, uint64_t Resolver) {
  using shadowstack::Outcome;
  // A resolver that was compiled with the flag sees to a shadow stack itself.
  if (Library.Records.contains(Resolver))
    return {};
  Pending = {{&Library, Resolver, ""}};
  Loaded.clear();
  CallsPointer = false;
  while (!Pending.empty()) {
    const Place Here = Pending.back();
    Pending.pop_back();
    if (Here.Module->codeAt(Here.Address).empty() ||
        !Seen.insert({Here.Module, Here.Address}).second)
      continue;
    const StoredRecord Said = Here.Module->Records.lookup(Here.Address);
    if (Said.Flags &
        (shadowstack::flag::ThreadCheck | shadowstack::flag::Traditional))
      continue;
    if (Here.Module == &Executable &&
        is_contained({Outcome::Shadow, Outcome::ShrinkWrapped},
                     Outcome(Said.Outcome)))
      return Here.Symbol;
    addSuccessorsOf(Here);
  }
  return {};
}

ResolverCheck::ResolverCheck(Link &L) {
  // glibc's resolvers call nothing that a program can replace.
  const StringSet<> Glibc = {"libc.so.6", "libm.so.6", "libmvec.so.1",
                             "ld-linux-x86-64.so.2"};
  StringSet<> Opened = Glibc;
  // The inputs grow, so this cannot use iterators.
  // NOLINTNEXTLINE(modernize-loop-convert)
  for (size_t I = 0; I < L.Inputs.size(); ++I) {
    const Input &File = L.Inputs[I];
    std::optional<Image> Library = Image::read(File.Contents->getBuffer());
    if (!Library || Glibc.contains(Library->SOName))
      continue;
    for (StringRef Name : Library->Needed)
      if (Opened.insert(Name).second)
        L.openNeeded(Name, File, Library->RunPath);
    Libraries.push_back(std::move(*Library));
    Libraries.back().Path = File.Path;
  }
}

static bool isIFunc(const StringMapEntry<const ELFT::Sym *> &Export) {
  return Export.second->getType() == ELF::STT_GNU_IFUNC;
}

bool ResolverCheck::isNeeded() const {
  return any_of(Libraries, [](const Image &Library) {
    return !Library.LocalResolvers.empty() || any_of(Library.Exports, isIFunc);
  });
}

/// Gives \p Executable and those \p Candidates that it loads, in the loader's
/// order. The linker may have dropped others.
static std::vector<const Image *> findLoaded(const Image &Executable,
                                             ArrayRef<Image> Candidates) {
  SetVector<const Image *, std::vector<const Image *>> Modules;
  Modules.insert(&Executable);
  for (size_t I = 0; I < Modules.size(); ++I)
    for (StringRef Name : Modules[I]->Needed) {
      const Image *Found = find_if(Candidates, [&](const Image &Each) {
        return Each.SOName == Name ||
               sys::path::filename(Each.Path) == sys::path::filename(Name);
      });
      if (Found != Candidates.end())
        Modules.insert(Found);
    }
  return Modules.takeVector();
}

static std::string describeCall(const Image &Library, StringRef Callee) {
  return ("an ifunc resolver in '" + Library.Path + "' calls '" +
          demangle(Callee) +
          "' before this executable has a shadow stack; compile that "
          "function with -fPIC")
      .str();
}

Error ResolverCheck::run(StringRef Path) const {
  auto Output = MemoryBuffer::getFile(Path, /*IsText=*/false,
                                      /*RequiresNullTerminator=*/false);
  const std::optional<Image> Executable =
      Output ? Image::read((*Output)->getBuffer()) : std::nullopt;
  if (!Executable)
    return Error::success();

  const std::vector<const Image *> Loaded = findLoaded(*Executable, Libraries);
  // A resolver runs as the program loads if its ifunc is bound at once.
  std::vector<std::pair<const Image *, uint64_t>> Early, Lazy;
  for (const Image *Library : drop_begin(Loaded)) {
    for (uint64_t Resolver : Library->LocalResolvers)
      Early.emplace_back(Library, Resolver);
    for (const auto &Export : make_filter_range(Library->Exports, isIFunc))
      for (const Image *User : Loaded)
        if (auto Use = User->IsBoundAtOnce.find(Export.first());
            Use != User->IsBoundAtOnce.end())
          (Use->second ? Early : Lazy)
              .emplace_back(Library, Export.second->st_value);
  }

  Walk Calls(*Executable, ArrayRef(Loaded).drop_front());
  for (auto [Library, Resolver] : Early)
    if (StringRef Name = Calls.findEarlyCall(*Library, Resolver); !Name.empty())
      return createStringError(describeCall(*Library, Name));
  for (auto [Library, Resolver] : Lazy)
    if (StringRef Name = Calls.findEarlyCall(*Library, Resolver); !Name.empty())
      WithColor::warning(errs(), "backstop-clang")
          << "under LD_BIND_NOW, " << describeCall(*Library, Name) << '\n';
  return Error::success();
}
