target_sources(backstop-rt-objects PRIVATE
  Access.cpp
  Start.cpp)

target_sources(backstop-module PRIVATE
  Arguments.cpp
  Boundary.S
  CallBelow.S
  Check.S
  Early.cpp
  Isolation.cpp
  ModuleStart.cpp
  Personality.cpp
  Printf.S
  ReturnAddress.cpp
  StartEarly.S
  Variables.S)

add_subdirectory(signals)
