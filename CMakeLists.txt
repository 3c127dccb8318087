cmake_minimum_required(VERSION 3.25)

include(cmake/PreferClang.cmake)
project(Backstop VERSION 0.1.0 LANGUAGES C CXX ASM)

option(BACKSTOP_WERROR "Treat compiler warnings as errors" OFF)
option(BACKSTOP_ASSERTIONS "Keep assertions in an optimised build" OFF)
option(BACKSTOP_INCLUDE_TESTS "Add the check target" ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(cmake/FindLLVM22.cmake)
include(cmake/BackstopTargets.cmake)

add_subdirectory(llvm-passes)
add_subdirectory(runtime)
add_subdirectory(clang-driver)
add_subdirectory(tools)
add_subdirectory(benchmarks)
if(BACKSTOP_INCLUDE_TESTS)
  add_subdirectory(test)
endif()

install(DIRECTORY docs examples DESTINATION share/doc/backstop)
install(FILES README.md CHANGELOG.md LICENSE DESTINATION share/doc/backstop)
include(cmake/Packages.cmake)
