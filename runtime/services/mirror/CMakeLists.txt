target_sources(backstop-rt-objects PRIVATE
  CopyStore.cpp
  Init.cpp
  Layout.cpp
  LockAll.cpp
  Mirror.cpp
  Process.cpp
  Provisional.cpp
  RangeSet.cpp
  Rendezvous.cpp
  Reserve.cpp
  Segment.cpp
  StackCopies.cpp
  ThreadCreate.cpp
  ThreadStack.cpp)
backstop_add_options()
backstop_link_as_unit(mirror)

target_sources(backstop-module PRIVATE
  ModuleEntry.cpp
  Provisional.cpp)

target_sources(backstop-dynamic-exe PRIVATE
  x86_64/FirstResolver.S
  Executable.cpp
  InterposeDynamic.cpp)
target_sources(backstop-static-exe PRIVATE
  Executable.cpp
  InterposeStatic.cpp
  x86_64/StaticStart.S
  StaticStart.cpp)
