target_sources(backstop-rt-objects PRIVATE
  Annotations.cpp
  Init.cpp
  Layout.cpp
  LockAll.cpp
  Mirror.cpp
  Process.cpp
  RangeSet.cpp
  Rendezvous.cpp
  Reserve.cpp
  Segment.cpp
  ThreadCreate.cpp
  ThreadStack.cpp
  traditional/BeginThread.S
  traditional/Entries.cpp
  traditional/Thread.cpp)

target_sources(backstop-module PRIVATE
  EnterEarly.S
  EnterThread.S
  ModuleEarly.cpp
  ModuleInit.cpp
  ModuleInitExecutable.cpp
  traditional/ModuleStart.cpp
  traditional/Stubs.S)

target_sources(backstop-dynamic-exe PRIVATE
  Executable.cpp
  InterposeDynamic.cpp)
target_sources(backstop-static-exe PRIVATE
  Executable.cpp
  InterposeStatic.cpp
  StaticStart.S)
