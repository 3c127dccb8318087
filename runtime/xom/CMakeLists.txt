target_sources(backstop-rt-objects PRIVATE
  CodeRead.cpp
  KeyFault.cpp
  Keys.cpp
  OtherModules.cpp
  Pardon.cpp
  Placement.cpp
  Restart.cpp
  SingleStep.cpp
  Start.cpp
  UnwinderProbe.cpp)
target_sources(backstop-rt PRIVATE Unload.cpp)

target_sources(backstop-module PRIVATE
  Check.S
  Format.cpp
  Gather.cpp
  Handler.cpp
  InitChecks.cpp
  InitKeys.cpp
  OptOut.cpp
  Printf.S
  Requests.cpp
  SegmentBase.S)

# Unlike the rest of the runtime, these run at every call that they check.
set_source_files_properties(Format.cpp Gather.cpp
  TARGET_DIRECTORY backstop-module PROPERTIES COMPILE_OPTIONS -O2)

# The order is that of their .preinit_array entries.
target_sources(backstop-xom-dynamic-exe PRIVATE
  Order.cpp
  Executable.cpp
  SignalsDynamic.cpp
  LibraryHook.cpp)
target_sources(backstop-xom-static-exe PRIVATE
  Executable.cpp
  SignalsStatic.cpp)
