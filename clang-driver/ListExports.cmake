# Writes OUTPUT, the dynamic list through which libraries share the runtime of
# an executable that gold links. It has the names that NM finds in the shared
# runtimes LIBRARIES. A pattern would also match hidden symbols, and gold warns
# about each of those.
cmake_minimum_required(VERSION 3.25)
execute_process(COMMAND "${NM}" --dynamic --just-symbol-name ${LIBRARIES}
  OUTPUT_VARIABLE listing COMMAND_ERROR_IS_FATAL ANY)
string(REPLACE "\n" ";" names "${listing}")
list(FILTER names INCLUDE REGEX "^__(backstop|sanitizer)_")
# Only the executable's own runtime calls this, so the program may hide it.
list(REMOVE_ITEM names __backstop_default_options)
list(REMOVE_DUPLICATES names)
list(JOIN names ";\n  " text)
file(WRITE "${OUTPUT}" "{\n  ${text};\n};\n")
