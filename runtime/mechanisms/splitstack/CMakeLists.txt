target_sources(backstop-rt-objects PRIVATE
  Access.cpp
  Crossings.cpp
  ReturnStacks.cpp
  Start.cpp
  Thread.cpp
  Tickets.cpp
  Unwind.cpp
  Valgrind.cpp)
backstop_link_as_unit(splitstack)

target_sources(backstop-module PRIVATE
  x86_64/Anchor.S
  Arguments.cpp
  x86_64/Call.S
  x86_64/Check.S
  Early.cpp
  x86_64/Enter.S
  IsolatedReads.cpp
  Isolation.cpp
  ModuleStart.cpp
  Personality.cpp
  x86_64/Printf.S
  ReturnAddress.cpp
  x86_64/Shortcuts.S
  Switch.cpp
  x86_64/Variables.S
  Window.cpp)

add_subdirectory(signals)
