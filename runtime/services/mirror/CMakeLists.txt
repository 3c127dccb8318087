target_sources(backstop-rt-objects PRIVATE
  CopyStore.cpp
  FaultCalls.cpp
  FaultMask.cpp
  Init.cpp
  OnDemand.cpp
  Process.cpp
  Retired.cpp
  Segment.cpp
  Shrink.cpp
  SlotFaults.cpp
  StackCopies.cpp
  StandIns.cpp
  ThreadCreate.cpp
  ThreadStack.cpp
  Unchecked.cpp
  threads/OlderThreads.cpp
  threads/ThreadList.cpp
  threads/ThreadWords.cpp)
backstop_link_as_unit(mirror "[A-Z]")

backstop_add_to_every_module(
  slots/Forget.cpp
  slots/Obtain.cpp
  slots/Pages.cpp
  slots/Placement.cpp
  slots/RangeSet.cpp
  slots/Rendezvous.cpp
  slots/Spare.cpp
  slots/Stacks.cpp)

target_sources(backstop-module PRIVATE
  ModuleEntry.cpp
  ModuleWindow.cpp)

target_sources(backstop-library PRIVATE threads/LibraryThreadWords.cpp)

set(executable Executable.cpp InterposeCalls.cpp Timers.cpp)
target_sources(backstop-dynamic-exe PRIVATE
  x86_64/FirstResolver.S
  ${executable}
  InterposeDynamic.cpp)
target_sources(backstop-static-exe PRIVATE
  ${executable}
  InterposeStatic.cpp
  MaskedWaits.cpp
  StandInsStatic.cpp
  x86_64/StaticStart.S
  StaticStart.cpp)
target_sources(backstop-waits-static-exe PRIVATE WaitsStatic.cpp)
