target_sources(backstop-rt-objects PRIVATE Restart.cpp)
backstop_add_options()
target_sources(backstop-module PRIVATE Format.cpp FormatParser.cpp Gather.cpp)

# Unlike the rest of the runtime, these run at every call that they check.
set_source_files_properties(Format.cpp FormatParser.cpp Gather.cpp
  TARGET_DIRECTORY backstop-module PROPERTIES COMPILE_OPTIONS -O2)
