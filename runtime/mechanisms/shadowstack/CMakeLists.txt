target_sources(backstop-rt-objects PRIVATE
  Annotations.cpp
  CopyStore.cpp
  StackCopies.cpp
  traditional/BeginThread.S
  traditional/Copies.cpp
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
