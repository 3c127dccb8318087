# The libFuzzer targets of docs/internals/differential.md, not installed.
set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)

include(CheckCXXSourceCompiles)
list(JOIN sanitizers " " CMAKE_REQUIRED_FLAGS)
check_cxx_source_compiles([[
  extern "C" int LLVMFuzzerTestOneInput(const unsigned char *, unsigned long) {
    return 0;
  }]] BACKSTOP_HAS_LIBFUZZER)
if(NOT BACKSTOP_HAS_LIBFUZZER)
  return()
endif()

function(add_fuzzer name)
  add_executable(${name} ${ARGN})
  target_compile_options(${name} PRIVATE ${sanitizers} -O1 -gline-tables-only)
  target_link_options(${name} PRIVATE ${sanitizers})
  target_link_libraries(${name} PRIVATE backstop-options)
endfunction()

set(sources base/Base.cpp core/OptionParser.cpp core/Print.cpp core/Sealed.cpp
            core/Settings.cpp)
list(TRANSFORM sources PREPEND "${PROJECT_SOURCE_DIR}/runtime/")
add_fuzzer(fuzz-options OptionsFuzzer.cpp ${sources})
target_include_directories(fuzz-options PRIVATE
  "${PROJECT_SOURCE_DIR}/runtime" "${PROJECT_SOURCE_DIR}/runtime/include"
  "${PROJECT_BINARY_DIR}/runtime")

get_target_property(sources backstop-verify-reader SOURCES)
list(TRANSFORM sources PREPEND "${PROJECT_SOURCE_DIR}/tools/backstop-verify/")
add_fuzzer(fuzz-reader ReaderFuzzer.cpp ${sources})
target_link_libraries(fuzz-reader PRIVATE backstop-verify-checks)
