# The modules have an order, and each may use only those before it:
#
#   parts    SizeClasses Canary FastRandom Record Config Access Guards Arena
#   objects  Large Bag Holes Checks
#   a heap   Heap Release Remote Refill Maintenance
#   entries  Threads Room Allocate Free Process
backstop_add_allocator(freeguard
  Access.cpp
  Allocate.cpp
  Arena.cpp
  Bag.cpp
  Checks.cpp
  Config.cpp
  Free.cpp
  Guards.cpp
  Heap.cpp
  Holes.cpp
  Large.cpp
  Maintenance.cpp
  Process.cpp
  Refill.cpp
  Release.cpp
  Remote.cpp
  Room.cpp
  Threads.cpp)
backstop_add_options()
