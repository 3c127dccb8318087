backstop_add_allocator(oscar
  Arena.cpp
  BlockMap.cpp
  Config.cpp
  Faults.cpp
  Fork.cpp
  Handshake.cpp
  Heap.cpp
  Heaps.cpp
  History.cpp
  Interface.cpp
  Limits.cpp
  Pool.cpp
  Presence.cpp
  Quarantine.cpp
  Reuse.cpp
  Revoke.cpp
  Singles.cpp
  Slab.cpp
  Solo.cpp
  Store.cpp
  Sweep.cpp
  Views.cpp
  World.cpp)
target_sources(backstop-oscar-shared PRIVATE SignalsLibrary.cpp)
backstop_place_file(../../include/backstop/pool.h include/backstop)
backstop_add_options()
