target_sources(backstop-rt-objects PRIVATE
  CodeRead.cpp
  Constants.cpp
  KeyFault.cpp
  Keys.cpp
  OtherModules.cpp
  Pardon.cpp
  Placement.cpp
  SignalMask.cpp
  SingleStep.cpp
  Start.cpp
  UnwinderProbe.cpp)
target_sources(backstop-rt PRIVATE Unload.cpp)

target_sources(backstop-module PRIVATE
  Arguments.cpp
  Check.S
  Handler.cpp
  InitChecks.cpp
  InitKeys.cpp
  OptOut.cpp
  Printf.S
  Requests.cpp
  SegmentBase.S)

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
