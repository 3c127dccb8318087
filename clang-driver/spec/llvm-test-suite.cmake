# A cache file that builds SPEC CPU through llvm-test-suite with Backstop:
#
#   cmake -DBACKSTOP_SANITIZE=shadowstack -DTEST_SUITE_SPEC2017_ROOT=<spec> \
#     -C <prefix>/share/backstop/spec/llvm-test-suite.cmake <llvm-test-suite>
#
# An empty BACKSTOP_SANITIZE builds the baseline. BACKSTOP_FLAGS adds flags, such
# as -flto; it must come before -C. llvm-test-suite has the portability flags.

get_filename_component(_backstop_toolchain
  "${CMAKE_CURRENT_LIST_DIR}/../toolchain.cmake" ABSOLUTE)
set(CMAKE_TOOLCHAIN_FILE "${_backstop_toolchain}" CACHE FILEPATH "")

set(CMAKE_BUILD_TYPE Release CACHE STRING "")
set(CMAKE_C_FLAGS_RELEASE "-O2 ${BACKSTOP_FLAGS}" CACHE STRING "")
set(CMAKE_CXX_FLAGS_RELEASE "-O2 ${BACKSTOP_FLAGS}" CACHE STRING "")

set(TEST_SUITE_SUBDIRS External CACHE STRING "")
set(TEST_SUITE_RUN_TYPE ref CACHE STRING "")
