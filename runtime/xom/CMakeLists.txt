target_sources(backstop-rt-objects PRIVATE
  CodeRead.cpp
  Start.cpp)

target_sources(backstop-module PRIVATE
  Check.S
  Handler.cpp
  InitChecks.cpp
  InitKeys.cpp
  OptOut.cpp
  Requests.cpp
  SegmentBase.S)

target_sources(backstop-xom-dynamic-exe PRIVATE
  Executable.cpp)
target_sources(backstop-xom-static-exe PRIVATE
  Executable.cpp
  SignalsStatic.cpp)
