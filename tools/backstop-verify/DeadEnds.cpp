//===- DeadEnds.cpp - Find the functions that never return ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A function is a dead end if each path through it loops, traps or goes into
// another dead end. Its compiler need not have known that, so it may well have
// a return. When in doubt, a function returns. Only callers with open ends need
// this.
//
//===----------------------------------------------------------------------===//

#include "Program.h"
#include "llvm/ADT/BitVector.h"

using namespace llvm;
using namespace backstop::verify;

/// Whether the C and C++ libraries declare that \p Name does not return.
static bool isDeclaredNotToReturn(StringRef Name) {
  static constexpr StringLiteral Names[] = {"_Exit",
                                            "_Unwind_Resume",
                                            "_ZSt10unexpectedv",
                                            "_ZSt9terminatev",
                                            "__assert",
                                            "__assert_fail",
                                            "__assert_perror_fail",
                                            "__chk_fail",
                                            "__cxa_bad_cast",
                                            "__cxa_bad_typeid",
                                            "__cxa_call_unexpected",
                                            "__cxa_rethrow",
                                            "__cxa_throw",
                                            "__cxa_throw_bad_array_new_length",
                                            "__longjmp_chk",
                                            "__pthread_unwind_next",
                                            "__stack_chk_fail",
                                            "_exit",
                                            "_longjmp",
                                            "abort",
                                            "err",
                                            "errx",
                                            "exit",
                                            "longjmp",
                                            "pthread_exit",
                                            "quick_exit",
                                            "siglongjmp",
                                            "thrd_exit",
                                            "verr",
                                            "verrx"};
  return is_contained(Names, Name) ||
         (Name.starts_with("_ZSt") &&
          (Name.contains("__throw_") || Name.contains("rethrow_exception") ||
           Name.contains("__glibcxx_assert_fail")));
}

bool Program::neverReturns(Callee Target) const {
  if (isDeclaredNotToReturn(nameOf(Target)))
    return true;
  if (!Target.Address)
    return false;
  if (Routine Called = routineAt(*Target.Address);
      Called.Kind != RoutineKind::None)
    return Called.neverReturns();
  return DeadEnds.contains(functionAt(*Target.Address));
}

/// The places where control can arrive other than by \p F's direct jumps.
std::vector<uint64_t> Program::findEntrances(const Function &F) const {
  std::vector<uint64_t> Entrances = {F.Code.Begin, F.entry()};
  Entrances.insert(Entrances.end(), lower_bound(References, F.Code.Begin),
                   lower_bound(References, F.Code.End));
  append_range(Entrances, storedPointersInto(F.Code));
  if (auto Frame = File.Frames.find(F.Code.Begin); Frame != File.Frames.end())
    for (const Handler &H : Frame->second.Handlers)
      Entrances.push_back(H.LandingPad);
  return Entrances;
}

/// Goes by the dead ends that are known so far.
bool Program::mayReturn(const Function &F) const {
  std::vector<Instruction> Code = decode(F.Code);
  if (F.IsScattered || Code.empty())
    return true;
  BitVector Reached(Code.size());
  SmallVector<size_t> Work;
  auto Reach = [&](uint64_t Address) {
    size_t N = partition_point(
                   Code, [&](const Instruction &I) { return I.At < Address; }) -
               Code.begin();
    if (N != Code.size() && !Reached[N]) {
      Reached.set(N);
      Work.push_back(N);
    }
  };

  if (F.isRecorded()) {
    for_each(findEntrances(F), Reach);
  } else {
    // Assembly may be entered anywhere, and may run into its neighbour.
    auto Last = find_if(reverse(Code), [](const Instruction &I) {
      return !I.isPadding() && !I.isWipe();
    });
    if (Last == Code.rend() ||
        !is_contained({Operation::Call, Operation::Jump, Operation::Trap},
                      Last->Op))
      return true;
    for (const Instruction &I : Code)
      Reach(I.At);
  }

  while (!Work.empty()) {
    size_t N = Work.pop_back_val();
    const Instruction &I = Code[N];
    if (I.Op == Operation::Return || I.Op == Operation::Invalid)
      return true;
    if (I.isJump() && I.isDirect() && F.Code.contains(I.Immediate))
      Reach(I.Immediate);
    else if (I.isJump() && routineOf(I).Kind != RoutineKind::Enter &&
             !neverReturns(calleeOf(Code, N)))
      return true;
    if (I.Op == Operation::Call
            ? !neverReturns(calleeOf(Code, N))
            : I.Op != Operation::Jump && I.Op != Operation::Trap)
      Reach(I.end());
  }
  return false;
}

void Program::findDeadEnds(const CallerMap &Callers) {
  SetVector<const Function *> Work;
  for (const Function &F : Functions)
    Work.insert(&F);
  while (!Work.empty()) {
    const Function *F = Work.pop_back_val();
    // Nobody asks about a function that has no direct caller.
    auto Found = Callers.find(F);
    if (Found == Callers.end() || DeadEnds.contains(F) || mayReturn(*F))
      continue;
    DeadEnds.insert(F);
    Work.insert_range(Found->second);
  }
}
