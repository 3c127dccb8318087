# Settings shared by all targets. The build tree is laid out like the installed
# one, so the driver finds its files by the same relative paths in both.

set(BACKSTOP_PRIVATE_LIBDIR lib/backstop)

# Warnings and language level for the project's own code.
add_library(backstop-options INTERFACE)
target_compile_features(backstop-options INTERFACE cxx_std_17)
target_compile_options(backstop-options INTERFACE
  -Wall -Wextra $<$<BOOL:${BACKSTOP_WERROR}>:-Werror>
  $<$<BOOL:${BACKSTOP_ASSERTIONS}>:-UNDEBUG>)

# LLVM's headers, without any of its libraries.
add_library(backstop-llvm-headers INTERFACE)
separate_arguments(llvm_definitions NATIVE_COMMAND "${LLVM_DEFINITIONS}")
target_include_directories(backstop-llvm-headers SYSTEM INTERFACE
  ${LLVM_INCLUDE_DIRS})
target_compile_options(backstop-llvm-headers INTERFACE
  ${llvm_definitions} -fno-exceptions
  $<$<NOT:$<BOOL:${LLVM_ENABLE_RTTI}>>:-fno-rtti>)

# Puts TARGET in DIRECTORY, in the build tree and when installed.
function(backstop_place_target target directory)
  set_target_properties(${target} PROPERTIES
    ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${directory}"
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${directory}"
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${directory}")
  install(TARGETS ${target} DESTINATION "${directory}")
endfunction()

# Copies the source FILE to DIRECTORY, in the build tree and when installed.
function(backstop_place_file file directory)
  cmake_path(GET file FILENAME name)
  configure_file("${file}" "${PROJECT_BINARY_DIR}/${directory}/${name}" COPYONLY)
  if(file MATCHES "[.]sh$")
    install(PROGRAMS "${file}" DESTINATION "${directory}")
  else()
    install(FILES "${file}" DESTINATION "${directory}")
  endif()
endfunction()
