target_sources(backstop-rt-objects PRIVATE
  Annotations.cpp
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
