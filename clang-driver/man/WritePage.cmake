# Writes the manual page OUTPUT from TEMPLATE, with the options as DRIVER
# describes them.
execute_process(COMMAND "${DRIVER}" --backstop-reference=roff
                OUTPUT_VARIABLE OPTIONS OUTPUT_STRIP_TRAILING_WHITESPACE
                COMMAND_ERROR_IS_FATAL ANY)
configure_file("${TEMPLATE}" "${OUTPUT}" @ONLY)
file(TOUCH "${OUTPUT}")
