add_library(backstop-ignorelist OBJECT Support/IgnoreList.cpp)
target_include_directories(backstop-ignorelist PUBLIC .)
target_link_libraries(backstop-ignorelist
  PUBLIC backstop-llvm-headers PRIVATE backstop-options)
set_target_properties(backstop-ignorelist PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden
  VISIBILITY_INLINES_HIDDEN ON)

# Links no LLVM library: the program that loads it supplies them.
add_library(BackstopPasses MODULE
  APX.cpp
  Diversify/Decoys.cpp
  Diversify/DiversifyPass.cpp
  Diversify/Encryption.cpp
  Diversify/Hooks.cpp
  Diversify/Kernel.cpp
  Diversify/Labels.cpp
  Diversify/Outcome.cpp
  Diversify/Permutation.cpp
  Diversify/Prepare.cpp
  Diversify/Random.cpp
  Diversify/Replace.cpp
  Diversify/Request.cpp
  Diversify/Trampolines.cpp
  Host/Internals.cpp
  Host/Opcodes.cpp
  Host/Plugin.cpp
  ModulePasses.cpp
  Pipeline.cpp
  RangeChecks/Anticipation.cpp
  RangeChecks/CxxLibrary.cpp
  RangeChecks/Emitter.cpp
  RangeChecks/Facts.cpp
  RangeChecks/LibcCalls.cpp
  RangeChecks/LimitRegister.cpp
  RangeChecks/Placement.cpp
  RangeChecks/RangeChecks.cpp
  RangeChecks/Selection.cpp
  RangeChecks/Sharing.cpp
  ShadowStack/CallSites.cpp
  ShadowStack/Emitter.cpp
  ShadowStack/Hazards.cpp
  ShadowStack/Hooks.cpp
  ShadowStack/Kernel.cpp
  ShadowStack/Outcome.cpp
  ShadowStack/ParallelLayout.cpp
  ShadowStack/Pivots.cpp
  ShadowStack/Plan.cpp
  ShadowStack/Prepare.cpp
  ShadowStack/Request.cpp
  ShadowStack/SegmentWrites.cpp
  ShadowStack/ShadowStackPass.cpp
  ShadowStack/TraditionalLayout.cpp
  SplitStack/Anchor.cpp
  SplitStack/Calls.cpp
  SplitStack/DebugValues.cpp
  SplitStack/Entries.cpp
  SplitStack/Frame.cpp
  SplitStack/Hooks.cpp
  SplitStack/Legalize.cpp
  SplitStack/NativeEntry.cpp
  SplitStack/Outcome.cpp
  SplitStack/Prepare.cpp
  SplitStack/Request.cpp
  SplitStack/Reserve.cpp
  SplitStack/ReturnsTwice.cpp
  SplitStack/Shortcuts.cpp
  SplitStack/SplitStackPass.cpp
  SplitStack/TaskSwitches.cpp
  SplitStack/Toggles.cpp
  SplitStack/UnwindTable.cpp
  SplitStack/Verifier.cpp
  Support/CalleeOrder.cpp
  Support/CodeGenGuard.cpp
  Support/Diagnostics.cpp
  Support/Environment.cpp
  Support/FunctionRecords.cpp
  Support/Functions.cpp
  Support/MinCut.cpp
  Support/OptOut.cpp
  Support/Registry.cpp
  Support/Request.cpp
  Support/Runtime.cpp
  Support/StackNotes.cpp
  Support/StackRestores.cpp
  TrapUnreachable.cpp
  X86/Accesses.cpp
  X86/Address.cpp
  X86/Arithmetic.cpp
  X86/Assembly.cpp
  X86/Blocks.cpp
  X86/Builder.cpp
  X86/FrameOffsets.cpp
  X86/ISA.cpp
  X86/Marks.cpp
  X86/Needs.cpp
  X86/Stores.cpp
  X86/UnwindRules.cpp
  XOM/BitTests.cpp
  XOM/Exemptions.cpp
  XOM/Hooks.cpp
  XOM/Outcome.cpp
  XOM/Prepare.cpp
  XOM/Request.cpp
  XOM/XOMPass.cpp)
target_link_libraries(BackstopPasses
  PRIVATE backstop-ignorelist backstop-options)
# For the headers that say what compiled code and the runtime agree on.
target_include_directories(BackstopPasses PRIVATE ..)
# Parsing these takes most of the time that a file takes to compile.
target_precompile_headers(BackstopPasses PRIVATE
  <llvm/CodeGen/LivePhysRegs.h>
  <llvm/CodeGen/MachineBlockFrequencyInfo.h>
  <llvm/CodeGen/MachineFrameInfo.h>
  <llvm/CodeGen/MachineFunctionPass.h>
  <llvm/CodeGen/MachineOptimizationRemarkEmitter.h>
  <llvm/CodeGen/TargetFrameLowering.h>
  <llvm/CodeGen/TargetInstrInfo.h>
  <llvm/CodeGen/TargetSubtargetInfo.h>
  <llvm/IR/IRBuilder.h>
  <llvm/IR/Module.h>
  <llvm/Target/TargetMachine.h>)
target_compile_definitions(BackstopPasses
  PRIVATE BACKSTOP_VERSION="${PROJECT_VERSION}")
set_target_properties(BackstopPasses PROPERTIES
  PREFIX "" CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
backstop_place_target(BackstopPasses ${BACKSTOP_PRIVATE_LIBDIR})
