//===- Main.cpp - The command line of backstop-verify ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// docs/reference/verify.md describes the tool.
//
//===----------------------------------------------------------------------===//

#include "Reader.h"
#include "Report.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;
using namespace backstop;
using namespace backstop::verify;

enum ExitStatus { Passes, Fails, BadInput };

static cl::OptionCategory Category("Options");

static cl::opt<std::string> Path(cl::Positional, cl::Required,
                                 cl::desc("BINARY"), cl::cat(Category));

static cl::list<std::string>
    Required("require", cl::CommaSeparated, cl::value_desc("mechanisms"),
             cl::desc("Fail if a function was built without one of these: "
                      "shadowstack, splitstack, xom, diversify"),
             cl::cat(Category));

static cl::list<std::string>
    Ignored("ignore", cl::value_desc("glob"),
            cl::desc("Do not fail for the functions whose names match"),
            cl::cat(Category));

static cl::opt<bool> AsJSON("json", cl::desc("Print the report as JSON"),
                            cl::cat(Category));

static cl::opt<bool> ListsAll("all", cl::desc("Do not cut long lists short"),
                              cl::cat(Category));

static Expected<Policy> readPolicy() {
  Policy Wanted;
  for (const std::string &Name : Required) {
    const Mechanism *Found = find_if(
        CheckedMechanisms, [&](Mechanism M) { return nameOf(M) == Name; });
    if (Found == std::end(CheckedMechanisms))
      return createStringError("--require: '" + Name +
                               "' is not one of shadowstack, splitstack, xom "
                               "and diversify");
    Wanted.Required.push_back(*Found);
  }
  if (is_contained(Ignored, ""))
    return createStringError("--ignore: the pattern is empty");
  for (const std::string &Glob : Ignored)
    if (Error E =
            GlobPattern::create(Glob).moveInto(Wanted.Ignored.emplace_back()))
      return createStringError("--ignore: '" + Glob +
                               "': " + toString(std::move(E)));
  return Wanted;
}

static Expected<ExitStatus> run() {
  Expected<Policy> Wanted = readPolicy();
  if (!Wanted)
    return Wanted.takeError();
  ErrorOr<std::unique_ptr<MemoryBuffer>> Contents = MemoryBuffer::getFile(
      Path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
  if (!Contents)
    return createFileError(Path, Contents.getError());
  Expected<Binary> File = readBinary((*Contents)->getBuffer());
  if (!File)
    return createFileError(Path, File.takeError());

  Decoder X86;
  Program P(*File, X86);
  if (std::optional<uint64_t> At = P.conflict())
    return createFileError(
        Path, createStringError("truncated or damaged: the function records "
                                "overlap at 0x" +
                                Twine::utohexstr(*At)));
  Report Result(P, checkClaims(P), *Wanted);
  if (AsJSON)
    Result.printJSON(outs());
  else
    Result.print(outs(), ListsAll);
  outs().flush();
  if (std::error_code Problem = outs().error()) {
    outs().clear_error();
    return createStringError("cannot write the report: " + Problem.message());
  }
  return Result.passes() ? Passes : Fails;
}

int main(int Argc, char **Argv) {
  cl::HideUnrelatedOptions(Category);
  cl::SetVersionPrinter([](raw_ostream &Out) {
    Out << "backstop-verify " BACKSTOP_VERSION "\n";
  });
  if (!cl::ParseCommandLineOptions(
          Argc, Argv,
          "Checks that a program's machine code has the protection that "
          "Backstop recorded.\n\nThe exit status is 0 if it has, 1 if a claim "
          "is false or a requirement is not met,\nand 2 for bad input.\n",
          &errs()))
    return BadInput;
  Expected<ExitStatus> Status = run();
  if (Status)
    return *Status;
  WithColor::error(errs(), "backstop-verify")
      << escapeControls(toString(Status.takeError())) << '\n';
  return BadInput;
}
