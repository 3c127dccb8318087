target_sources(backstop-rt-objects PRIVATE
  AllowedRead.cpp
  CodeRead.cpp
  Constants.cpp
  KeyFault.cpp
  LostFaults.cpp
  OtherModules.cpp
  Placement.cpp
  ProtectionKey.cpp
  SignalMask.cpp
  x86_64/SingleStep.cpp
  Start.cpp
  x86_64/UnwinderProbe.cpp)
backstop_add_options()
backstop_link_as_unit(xom)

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

target_sources(backstop-xom-dynamic-exe PRIVATE
  LibraryHook.cpp
  MaskInterposers.cpp
  MaskSuccessors.cpp)
target_sources(backstop-xom-static-exe PRIVATE
  MaskInterposers.cpp
  StaticExecutable.cpp)
