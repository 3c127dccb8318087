# Finds the LLVM that the plugin is built for and the Clang that loads it.
if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux"
   OR NOT CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  message(FATAL_ERROR "Backstop supports x86-64 Linux only, not "
                      "${CMAKE_SYSTEM_PROCESSOR} ${CMAKE_SYSTEM_NAME}")
endif()

if(NOT LLVM_DIR)
  find_program(llvm_config NAMES llvm-config-22 llvm-config NO_CACHE)
  if(llvm_config)
    execute_process(COMMAND "${llvm_config}" --cmakedir
                    OUTPUT_VARIABLE llvm_hint OUTPUT_STRIP_TRAILING_WHITESPACE)
  endif()
endif()
find_package(LLVM 22.1 CONFIG QUIET HINTS "${llvm_hint}")
if(NOT LLVM_FOUND)
  message(FATAL_ERROR "LLVM 22's development files were not found. Run "
                      "scripts/install-packages.sh, or set LLVM_DIR.")
endif()

find_program(BACKSTOP_CLANG NAMES clang REQUIRED NO_DEFAULT_PATH
             PATHS "${LLVM_TOOLS_BINARY_DIR}"
             DOC "The Clang 22 that the driver runs")
