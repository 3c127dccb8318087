# The verifier is a second opinion, so it shares only abi/ with the compiler and
# the runtime.

add_library(backstop-verify-base INTERFACE)
target_include_directories(backstop-verify-base INTERFACE . ../..)
target_link_libraries(backstop-verify-base INTERFACE
  backstop-options backstop-llvm-headers)
if(LLVM_LINK_LLVM_DYLIB)
  set(libraries LLVM)
else()
  llvm_map_components_to_libnames(libraries
    DebugInfoDWARF Demangle Object X86Desc X86Disassembler X86Info)
endif()
target_link_libraries(backstop-verify-base INTERFACE ${libraries})

# Apart, because the fuzzer compiles it again.
add_library(backstop-verify-reader OBJECT
  Binary.cpp
  KernelModule.cpp
  KernelTables.cpp
  Reader.cpp
  UnwindTables.cpp)
target_link_libraries(backstop-verify-reader PUBLIC backstop-verify-base)

add_library(backstop-verify-checks OBJECT
  Coverage.cpp
  Decoder.cpp
  Discovery.cpp
  Diversify.cpp
  Functions.cpp
  Graph.cpp
  Layout.cpp
  Numbers.cpp
  Pattern.cpp
  Program.cpp
  RangeChecks.cpp
  RangeState.cpp
  Report.cpp
  Runtime.cpp
  SafeIntervals.cpp
  ShadowStack.cpp
  SplitStack.cpp
  StartUp.cpp
  Verifier.cpp)
target_link_libraries(backstop-verify-checks PUBLIC backstop-verify-base)
target_precompile_headers(backstop-verify-checks PRIVATE
  <llvm/ADT/BitVector.h> <llvm/ADT/DenseSet.h> <llvm/ADT/StringExtras.h>
  <map> <unordered_map>)

add_executable(backstop-verify Main.cpp)
target_link_libraries(backstop-verify PRIVATE
  backstop-verify-reader backstop-verify-checks)
target_compile_definitions(backstop-verify PRIVATE
  BACKSTOP_VERSION="${PROJECT_VERSION}")
# LLVM may lie where the loader does not look.
set_target_properties(backstop-verify PROPERTIES
  BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "${LLVM_LIBRARY_DIR}")
backstop_place_target(backstop-verify bin)
