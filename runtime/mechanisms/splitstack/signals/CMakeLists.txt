target_sources(backstop-rt-objects PRIVATE
  Actions.cpp
  x86_64/Deliver.cpp
  x86_64/DirectEntry.cpp
  KernelStack.cpp
  ProgramStack.cpp
  Rebind.cpp
  x86_64/Resume.cpp
  Start.cpp
  x86_64/Stub.S)

target_sources(backstop-splitstack-dynamic-exe PRIVATE
  Dynamic.cpp
  Executable.cpp)
target_sources(backstop-splitstack-static-exe PRIVATE
  Executable.cpp
  Static.cpp)
