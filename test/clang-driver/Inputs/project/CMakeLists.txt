cmake_minimum_required(VERSION 3.25)
project(Sample C CXX ASM)

if(CMAKE_INTERPROCEDURAL_OPTIMIZATION)
  include(CheckIPOSupported)
  check_ipo_supported(LANGUAGES C)
endif()

# Finding libraries depends on what CMake reads from the compiler's -v output.
find_library(MATH m REQUIRED)
message(STATUS "Compiler: ${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}")
message(STATUS "Architecture: ${CMAKE_LIBRARY_ARCHITECTURE}")
message(STATUS "Archiver: ${CMAKE_C_COMPILER_AR}")
message(STATUS "Indexer: ${CMAKE_C_COMPILER_RANLIB}")

add_compile_options(-Werror)
add_library(archive STATIC library.c constant.S)
add_library(shared SHARED library.cpp)
target_link_options(shared PRIVATE LINKER:-z,defs)
add_executable(uses-archive main.c)
target_link_libraries(uses-archive archive)
add_executable(uses-shared main.c)
target_link_libraries(uses-shared shared)
