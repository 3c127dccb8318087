target_sources(backstop-rt-objects PRIVATE
  Access.cpp
  Crossings.cpp
  Start.cpp
  Thread.cpp)

target_sources(backstop-module PRIVATE
  Anchor.S
  Arguments.cpp
  Call.S
  Check.S
  Early.cpp
  Enter.S
  Isolation.cpp
  ModuleStart.cpp
  Personality.cpp
  Printf.S
  ReturnAddress.cpp
  StartEarly.S
  Switch.cpp
  Variables.S)

add_subdirectory(signals)
