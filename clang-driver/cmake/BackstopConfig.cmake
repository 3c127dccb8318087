# find_package(Backstop) provides
#
#   backstop_harden(<target> [SANITIZE <name>...] [OPTIONS <flag>...]
#                   [IGNORELISTS <file>...])
#
# and Backstop::headers, for code that includes <backstop/backstop.h> but is not
# hardened. docs/reference/usage.md describes them.

if(CMAKE_VERSION VERSION_LESS 3.21)
  set(Backstop_FOUND FALSE)
  set(Backstop_NOT_FOUND_MESSAGE "Backstop needs CMake 3.21 or later")
  return()
endif()
cmake_policy(PUSH)
cmake_policy(VERSION 3.21)

# A function may be called in a directory that sees no variable of this one.
get_filename_component(_backstop_prefix "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(_backstop_prefix "${_backstop_prefix}/../../.." ABSOLUTE)
set_property(GLOBAL PROPERTY _BACKSTOP_PREFIX "${_backstop_prefix}")
if(NOT TARGET Backstop::headers)
  add_library(Backstop::headers INTERFACE IMPORTED)
  target_include_directories(Backstop::headers INTERFACE
    "${_backstop_prefix}/include")
endif()
unset(_backstop_prefix)

# Has the driver do TARGET's STEP, which is COMPILER or LINKER. A launcher that
# is there already, such as ccache, stays in front of the driver.
function(_backstop_use_driver target step)
  get_property(prefix GLOBAL PROPERTY _BACKSTOP_PREFIX)
  set(script "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/replace-compiler.sh")
  set(driver_C "${prefix}/bin/backstop-clang")
  set(driver_CXX "${prefix}/bin/backstop-clang++")
  foreach(language C CXX)
    set(property ${language}_${step}_LAUNCHER)
    get_property(launcher TARGET ${target} PROPERTY ${property})
    if(NOT script IN_LIST launcher)
      set_property(TARGET ${target} PROPERTY ${property}
        "${script}" ${launcher} "${driver_${language}}" --)
    endif()
  endforeach()
endfunction()

# Whatever links a hardened archive inherits its flags, which only the driver
# knows. For any other link the driver is Clang.
function(_backstop_link_all_with_driver directory)
  get_property(targets DIRECTORY "${directory}" PROPERTY BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_property(type TARGET ${target} PROPERTY TYPE)
    if(type MATCHES "^(EXECUTABLE|SHARED_LIBRARY|MODULE_LIBRARY)$")
      _backstop_use_driver(${target} LINKER)
    endif()
  endforeach()
  get_property(children DIRECTORY "${directory}" PROPERTY SUBDIRECTORIES)
  foreach(child IN LISTS children)
    _backstop_link_all_with_driver("${child}")
  endforeach()
endfunction()

# The driver gets the flags that CMake has chosen for the project's compiler.
function(_backstop_check_compilers)
  foreach(language C CXX)
    set(compiler "${CMAKE_${language}_COMPILER_ID} ${CMAKE_${language}_COMPILER_VERSION}")
    if(CMAKE_${language}_COMPILER_LOADED AND NOT compiler MATCHES "^Clang 22[.]")
      message(FATAL_ERROR
        "backstop_harden() needs a project that is built with Clang 22, but the "
        "${language} compiler is ${compiler}. Configure afresh with "
        "CC=clang-22 CXX=clang++-22.")
    endif()
  endforeach()
endfunction()

function(backstop_harden target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SANITIZE;OPTIONS;IGNORELISTS")
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR
      "backstop_harden(): unknown argument '${arg_UNPARSED_ARGUMENTS}'; "
      "expected SANITIZE, OPTIONS or IGNORELISTS")
  endif()
  if("SANITIZE" IN_LIST arg_KEYWORDS_MISSING_VALUES OR
     (DEFINED arg_SANITIZE AND NOT arg_SANITIZE))
    message(FATAL_ERROR "backstop_harden(): SANITIZE names no mechanism")
  endif()
  if(NOT TARGET "${target}")
    message(FATAL_ERROR "backstop_harden(): '${target}' is not a target")
  endif()
  get_property(type TARGET ${target} PROPERTY TYPE)
  get_property(imported TARGET ${target} PROPERTY IMPORTED)
  if(imported OR type MATCHES "^(INTERFACE_LIBRARY|UTILITY)$")
    message(FATAL_ERROR "backstop_harden(): '${target}' compiles no code")
  endif()
  _backstop_check_compilers()

  if(NOT DEFINED arg_SANITIZE)
    set(arg_SANITIZE shadowstack)
  endif()
  list(JOIN arg_SANITIZE "," names)
  set(link_flags "-fsanitize=${names}" ${arg_OPTIONS})
  set(compile_flags ${link_flags})
  foreach(file IN LISTS arg_IGNORELISTS)
    get_filename_component(file "${file}" ABSOLUTE)
    list(APPEND compile_flags "-fsanitize-ignorelist=${file}")
  endforeach()

  _backstop_use_driver(${target} COMPILER)
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:C,CXX>:${compile_flags}>")
  if(type MATCHES "^(STATIC|OBJECT)_LIBRARY$")
    target_link_options(${target} INTERFACE ${link_flags})
    cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}"
      CALL _backstop_link_all_with_driver "${CMAKE_SOURCE_DIR}")
  else()
    target_link_options(${target} PRIVATE ${link_flags})
    _backstop_use_driver(${target} LINKER)
  endif()
endfunction()

cmake_policy(POP)
