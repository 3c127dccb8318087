find_program(BACKSTOP_LIT NAMES lit llvm-lit HINTS "${LLVM_TOOLS_BINARY_DIR}")
configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)

if(BACKSTOP_LIT)
  add_custom_target(check
    COMMAND "${CMAKE_COMMAND}" --build "${PROJECT_BINARY_DIR}"
    COMMAND "${BACKSTOP_LIT}" -sv "${CMAKE_CURRENT_BINARY_DIR}"
    USES_TERMINAL VERBATIM)
else()
  add_custom_target(check
    COMMAND "${CMAKE_COMMAND}" -E echo
            "lit was not found: run scripts/test.sh, or set BACKSTOP_LIT"
    COMMAND "${CMAKE_COMMAND}" -E false
    VERBATIM)
endif()
