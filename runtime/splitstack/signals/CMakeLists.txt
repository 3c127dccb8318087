target_sources(backstop-rt-objects PRIVATE
  Actions.cpp
  Deliver.cpp
  KernelStack.cpp
  OtherCalls.cpp
  ProgramStack.cpp
  Rebind.cpp
  Resume.cpp
  Start.cpp
  Stub.S)

target_sources(backstop-splitstack-dynamic-exe PRIVATE
  Dynamic.cpp
  Executable.cpp)
target_sources(backstop-splitstack-static-exe PRIVATE
  Executable.cpp
  Static.cpp)
