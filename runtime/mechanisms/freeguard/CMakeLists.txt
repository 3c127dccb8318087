# The modules have an order, and each may use only those before it:
#
#   parts    SizeClasses Canary Zeroing FastRandom Record Config HeldBytes Access
#            Guards Arena ExtentMap
#   large    LargeObject AddressTree Quarantine RemoteZone SparePages Large
#   small    Bag Holes HeldSlots Checks
#   a heap   Heap Release Remote Refill Held Maintenance
#   process  Threads PageMarks Sweep Pacing Room Faults
#   entries  Allocate Free Process
backstop_add_allocator(freeguard
  Access.cpp
  Allocate.cpp
  Arena.cpp
  Bag.cpp
  Canary.cpp
  Checks.cpp
  Config.cpp
  ExtentMap.cpp
  Faults.cpp
  Free.cpp
  Guards.cpp
  Heap.cpp
  Held.cpp
  HeldSlots.cpp
  Holes.cpp
  Large.cpp
  LargeObject.cpp
  Maintenance.cpp
  Pacing.cpp
  Process.cpp
  Quarantine.cpp
  Refill.cpp
  Release.cpp
  Remote.cpp
  RemoteZone.cpp
  Room.cpp
  SparePages.cpp
  Sweep.cpp
  Threads.cpp
  Zeroing.cpp)
target_compile_definitions(backstop-sweep PRIVATE
  BACKSTOP_LINKED_OPTIONS="freeguard_sweep=1")
backstop_add_options()
