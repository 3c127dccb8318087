//===- CxxLibrary.cpp - The buffers that the C++ library is given ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "RangeChecks/CxxLibrary.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Regex.h"

using namespace llvm;
using namespace backstop;

static constexpr StringLiteral StreamBufferAttr = "backstop-stream-buffer";
static constexpr StringLiteral FillsBlockAttr = "backstop-fills-block";

namespace {
/// The parts of a demangled name.
struct Signature {
  std::string Scope, Name;
  SmallVector<std::string> Parameters;
};
} // namespace

/// Splits "(A, B<C, D>)" into its types.
static SmallVector<std::string> splitParameters(StringRef List) {
  SmallVector<std::string> Types(1);
  int Depth = 0;
  for (char C : List.drop_front().drop_back()) {
    Depth += (C == '<' || C == '(') - (C == '>' || C == ')');
    if (C == ',' && !Depth)
      Types.emplace_back();
    else if (C != ' ' || !Types.back().empty())
      Types.back() += C;
  }
  return Types;
}

/// Returns nothing for a function outside the C++ library's namespaces.
static std::optional<Signature> demangleLibraryFunction(const Function &F) {
  StringRef Rest = F.getName();
  if (!Rest.consume_front("_Z"))
    return std::nullopt;
  // A name in std starts with one of the ABI's abbreviations.
  Rest = Rest.ltrim("NKRO");
  ItaniumPartialDemangler Demangler;
  std::string Mangled = F.getName().str();
  if ((!Rest.starts_with("S") && !Rest.starts_with("9__gnu_cxx")) ||
      Demangler.partialDemangle(Mangled.c_str()) || !Demangler.isFunction())
    return std::nullopt;
  auto Print = [&](auto Part) {
    std::unique_ptr<char, decltype(&free)> Text(
        (Demangler.*Part)(nullptr, nullptr), free);
    return std::string(Text ? Text.get() : "");
  };
  return Signature{
      Print(&ItaniumPartialDemangler::getFunctionDeclContextName),
      Print(&ItaniumPartialDemangler::getFunctionBaseName),
      splitParameters(Print(&ItaniumPartialDemangler::getFunctionParameters))};
}

/// Whether \p Type is a pointer to characters, or a class that wraps one.
static bool pointsToCharacters(StringRef Type) {
  static const Regex Pattern(
      "^(.*::(__normal_iterator|__wrap_iter|basic_string_view|initializer_list)"
      "<)?((un)?signed )?w?char(8|16|32)?(_t)?( const)?(\\*$|\\*?[,>])");
  return !Type.ends_with("&") && Pattern.match(Type);
}

/// Whether the library may write to the characters that \p Type points to. A
/// constant iterator counts, since it tells a string where to insert or erase.
static bool allowsWrites(StringRef Type) {
  return !Type.ends_with(" const*") && !Type.contains("basic_string_view<") &&
         !Type.contains("initializer_list<");
}

/// Whether passing \p Type takes one pointer in the IR. Of the classes that the
/// library passes by value, tags take none, and enumerations take an integer.
static bool takesPointer(StringRef Type) {
  return Type.ends_with("*") || Type.ends_with("&") || Type.ends_with(">") ||
         Type.contains("(*)") || Type.ends_with("::locale");
}

/// Returns how many parameters after parameter \p I the size of its block
/// comes, or zero if there is none. The size of a buffer to fill is only a
/// limit.
static unsigned distanceToSize(const Signature &Callee, size_t I) {
  // A search has the position to start from in between.
  unsigned Distance = StringRef(Callee.Name).contains("find") ? 2 : 1;
  bool HasSize = StringRef(Callee.Parameters[I]).ends_with(" const*") &&
                 I + Distance < Callee.Parameters.size() &&
                 is_contained({"long", "unsigned long"},
                              StringRef(Callee.Parameters[I + Distance]));
  return HasSize ? Distance : 0;
}

/// Returns the character of LibcReaders.def for parameter \p I, which is passed
/// as argument \p Index of \p Call.
static char roleOf(const Signature &Callee, size_t I, const CallBase &Call,
                   unsigned Index) {
  StringRef Type = Callee.Parameters[I];
  unsigned Size = Index + distanceToSize(Callee, I);
  bool IsBlock = Size != Index && Size <= 9 && Size < Call.arg_size() &&
                 Call.getArgOperand(Size)->getType()->isIntegerTy();
  // A hash function reads its untyped block. A stream only prints the address.
  if (IsBlock && (Type == "char const*" || Type == "void const*"))
    return char('0' + Size);
  if (IsBlock && Type == "wchar_t const*" && Size == Index + 1)
    return 'w';
  return pointsToCharacters(Type) ? 's' : '-';
}

void ranges::tagStreamBufferCalls(Module &M) {
  for (Function &F : M) {
    if (!F.getName().contains("basic_streambuf"))
      continue;
    std::optional<Signature> Member = demangleLibraryFunction(F);
    if (!Member || (Member->Name != "sputn" && Member->Name != "sgetn"))
      continue;
    StringRef Arguments =
        Member->Parameters[0] == "char const*" ? "-2-" : "-s-";
    for (Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallBase>(&I); Call && Call->isIndirectCall()) {
        Call->addFnAttr(
            Attribute::get(M.getContext(), StreamBufferAttr, Arguments));
        if (Member->Name == "sgetn")
          Call->addFnAttr(Attribute::get(M.getContext(), FillsBlockAttr));
      }
  }
}

std::string ranges::describeCxxCall(const CallBase &Call, bool Writes) {
  const Function *F = Call.getCalledFunction();
  if (F && !F->isDeclarationForLinker())
    return "";
  if (Attribute Tag = Call.getFnAttr(StreamBufferAttr);
      Tag.isValid() && Call.arg_size() == Tag.getValueAsString().size())
    return !Writes || Call.hasFnAttr(FillsBlockAttr)
               ? Tag.getValueAsString().str()
               : "";

  std::optional<Signature> Callee =
      F ? demangleLibraryFunction(*F) : std::nullopt;
  // A container of pointers does not follow them.
  if (!Callee || StringRef(Callee->Scope).contains('*'))
    return "";

  // The name does not tell whether a result or an object is passed first, so
  // the pointers are paired with the parameters from the end.
  std::string Arguments(Call.getFunctionType()->getNumParams(), '-');
  size_t Index = Arguments.size();
  for (size_t I : reverse(seq(Callee->Parameters.size()))) {
    if (!takesPointer(Callee->Parameters[I]))
      continue;
    do {
      if (!Index--)
        return "";
    } while (!Call.getArgOperand(Index)->getType()->isPointerTy());
    if (!Writes || allowsWrites(Callee->Parameters[I]))
      Arguments[Index] = roleOf(*Callee, I, Call, Index);
  }
  return Arguments;
}
