# Builds a CMake project with Backstop:
#
#   cmake -B build --toolchain <prefix>/share/backstop/toolchain.cmake
#
# BACKSTOP_SANITIZE is the list for -fsanitize=. It defaults to the environment
# variable of that name, or else to "shadowstack". Empty means no protection.

if(DEFINED ENV{BACKSTOP_SANITIZE})
  set(_backstop_default "$ENV{BACKSTOP_SANITIZE}")
else()
  set(_backstop_default shadowstack)
endif()
if(NOT DEFINED BACKSTOP_SANITIZE)
  set(BACKSTOP_SANITIZE "${_backstop_default}"
      CACHE STRING "The list that Backstop passes to -fsanitize=")
endif()
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES BACKSTOP_SANITIZE)
string(REPLACE ";" "," _backstop_list "${BACKSTOP_SANITIZE}")

# CMake records the compiler's arguments once, and would ignore a change.
if(DEFINED _BACKSTOP_CONFIGURED AND
   NOT "${_BACKSTOP_CONFIGURED}" STREQUAL "${_backstop_list}")
  message(FATAL_ERROR
    "BACKSTOP_SANITIZE changed from '${_BACKSTOP_CONFIGURED}' to "
    "'${_backstop_list}'. Configure again with --fresh, or in a new directory.")
endif()
set(_BACKSTOP_CONFIGURED "${_backstop_list}" CACHE INTERNAL "")

# The flag is part of the compiler's command. In CMAKE_<LANG>_FLAGS_INIT it
# would vanish, in silence, whenever a user or a project sets CMAKE_C_FLAGS.
get_filename_component(_backstop_bin "${CMAKE_CURRENT_LIST_DIR}/../../bin" ABSOLUTE)
set(CMAKE_C_COMPILER "${_backstop_bin}/backstop-clang")
set(CMAKE_CXX_COMPILER "${_backstop_bin}/backstop-clang++")
if(NOT _backstop_list STREQUAL "")
  list(APPEND CMAKE_C_COMPILER "-fsanitize=${_backstop_list}")
  list(APPEND CMAKE_CXX_COMPILER "-fsanitize=${_backstop_list}")
endif()

unset(_backstop_bin)
unset(_backstop_default)
unset(_backstop_list)
