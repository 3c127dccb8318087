target_sources(backstop-rt-objects PRIVATE
  Annotations.cpp
  Mismatch.cpp
  x86_64/MismatchStub.S
  traditional/x86_64/BeginThread.S
  traditional/Copies.cpp
  traditional/Entries.cpp
  traditional/LateFrames.cpp
  traditional/Mappings.cpp
  traditional/Start.cpp
  traditional/Stop.cpp
  traditional/Thread.cpp)
backstop_add_options()
backstop_link_as_unit(traditional "traditional/")

target_sources(backstop-module PRIVATE
  x86_64/EnterEarly.S
  x86_64/EnterThread.S
  x86_64/MismatchEntry.S
  ModuleEarly.cpp
  ModuleInit.cpp
  ModuleInitExecutable.cpp
  ModuleWindow.cpp
  traditional/ModuleStart.cpp
  traditional/x86_64/Stubs.S)
