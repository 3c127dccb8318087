//===- Request.h - What every mechanism's request has ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A mechanism records its options in the IR, as module flags and function
// attributes, because those survive LTO. These are the parts that all share.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SUPPORT_REQUEST_H
#define BACKSTOP_SUPPORT_REQUEST_H

#include "Support/OptOut.h"
#include "abi/Response.h"
#include "llvm/IR/Function.h"
#include "llvm/Support/CommandLine.h"

namespace backstop {

/// Indexed by Response.
inline constexpr llvm::StringLiteral ResponseNames[] = {"recover", "abort",
                                                        "trap"};

/// Marks a function that a mechanism has made at the last moment, and that only
/// jumps to the symbol that is the value. The other mechanisms leave it alone.
inline constexpr llvm::StringLiteral ThunkAttr = "backstop-thunk";

llvm::GlobalValue *targetOfThunk(const llvm::Function &Thunk);

/// Marks a function that gets more code after the other mechanisms have seen
/// it, which overwrites scratch registers and its return address.
inline constexpr llvm::StringLiteral ChangesLaterAttr =
    "backstop-changes-later";

/// The option that turns a mechanism on.
struct ResponseOption : llvm::cl::opt<Response> {
  ResponseOption(llvm::StringRef Name, llvm::StringRef Help);
};

/// Whether the options say that the code goes into a shared library, even if
/// it is not position-independent.
bool isForSharedLibrary();
/// Whether \p M was compiled so that a shared library could hold it.
bool isFitForSharedLibrary(const llvm::Module &M);

/// Sets a flag that LTO keeps if any of the merged modules has it.
void setFlag(llvm::Module &M, llvm::StringRef Flag);
void dropFlag(llvm::Module &M, llvm::StringRef Flag);

/// The index in \p Names of \p F's attribute \p Key, if it has one. Any other
/// value is reported as an error.
std::optional<size_t> readChoice(const llvm::Function &F, llvm::StringRef Key,
                                 llvm::ArrayRef<llvm::StringLiteral> Names);

template <typename Enum>
std::optional<Enum> readEnum(const llvm::Function &F, llvm::StringRef Key,
                             llvm::ArrayRef<llvm::StringLiteral> Names) {
  std::optional<size_t> Index = readChoice(F, Key, Names);
  return Index ? std::optional(static_cast<Enum>(*Index)) : std::nullopt;
}

/// Gives \p F the attribute that readEnum() reads.
template <typename Enum>
void writeEnum(llvm::Function &F, llvm::StringRef Key,
               llvm::ArrayRef<llvm::StringLiteral> Names, Enum Value) {
  F.addFnAttr(Key, Names[llvm::to_underlying(Value)]);
}

/// Notes in \p F's attribute \p Key why it is excluded. Returns whether it is.
bool recordOptOut(llvm::Function &F, llvm::StringRef Key,
                  const OptOutFinder &Finder);

/// Why \p F is excluded, by its attribute \p Key or by LLVM's own.
std::optional<OptOut> readOptOut(const llvm::Function &F, llvm::StringRef Key);

} // namespace backstop

#endif // BACKSTOP_SUPPORT_REQUEST_H
