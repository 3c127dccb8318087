target_sources(backstop-rt-objects PRIVATE
  Annotations.cpp
  CopyStore.cpp
  StackCopies.cpp
  traditional/x86_64/BeginThread.S
  traditional/Copies.cpp
  traditional/Entries.cpp
  traditional/Thread.cpp)

target_sources(backstop-module PRIVATE
  x86_64/EnterEarly.S
  x86_64/EnterThread.S
  ModuleEarly.cpp
  ModuleInit.cpp
  ModuleInitExecutable.cpp
  traditional/ModuleStart.cpp
  traditional/x86_64/Stubs.S)
