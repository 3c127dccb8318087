target_sources(backstop-rt-objects PRIVATE
  CodeRead.cpp
  Constants.cpp
  KeyFault.cpp
  Keys.cpp
  OtherModules.cpp
  Pardon.cpp
  Placement.cpp
  SignalMask.cpp
  x86_64/SingleStep.cpp
  Start.cpp
  x86_64/UnwinderProbe.cpp)
target_sources(backstop-rt PRIVATE Unload.cpp)

target_sources(backstop-module PRIVATE
  Arguments.cpp
  x86_64/Check.S
  Handler.cpp
  InitChecks.cpp
  InitKeys.cpp
  OptOut.cpp
  x86_64/Printf.S
  Requests.cpp
  x86_64/SegmentBase.S)

# The order is that of their .preinit_array entries.
target_sources(backstop-xom-dynamic-exe PRIVATE
  Order.cpp
  Executable.cpp
  LibraryHook.cpp
  MaskInterposers.cpp
  MaskSuccessors.cpp)
target_sources(backstop-xom-static-exe PRIVATE
  Executable.cpp
  MaskInterposers.cpp
  StaticExecutable.cpp)
