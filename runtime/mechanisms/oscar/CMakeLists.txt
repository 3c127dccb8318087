# The modules have an order, and each may use only those before it:
#
#   state      Config ForkState Limits Block Metadata BlockMap Arena
#   helpers    History Lifetimes PageMap ReentrancyGuard
#              DeadStacks Ownership Crowding Poisoner Sharing Protections
#              PauseClaim ForkPause Reachable Successor CopyFile
#   memory     Slab SlabList Revoke Views Recycler Quarantine Setup
#   back ends  SubheapBase Dedicated RemapBackend ViewBackend
#   process    Subheap SubheapTable Reuse Retry Fork Faults CoreDump
#   entries    ForkHandlers DirectFork StandIns Interface Pool
backstop_add_allocator(oscar
  Arena.cpp
  BlockMap.cpp
  Config.cpp
  CopyFile.cpp
  CoreDump.cpp
  Crowding.cpp
  DeadStacks.cpp
  Dedicated.cpp
  DirectFork.cpp
  Faults.cpp
  Fork.cpp
  ForkHandlers.cpp
  ForkPause.cpp
  ForkState.cpp
  History.cpp
  Interface.cpp
  Limits.cpp
  Ownership.cpp
  PageMap.cpp
  PauseClaim.cpp
  Poisoner.cpp
  Pool.cpp
  Protections.cpp
  Quarantine.cpp
  Reachable.cpp
  Recycler.cpp
  RemapBackend.cpp
  Retry.cpp
  Reuse.cpp
  Revoke.cpp
  Setup.cpp
  Slab.cpp
  SlabList.cpp
  StandIns.cpp
  Subheap.cpp
  SubheapTable.cpp
  ViewBackend.cpp
  Views.cpp)
target_sources(backstop-oscar-shared PRIVATE StandInsDynamic.cpp)
target_sources(backstop-oscar-dynamic-exe PRIVATE StandInsDynamic.cpp)
target_sources(backstop-oscar-static-exe PRIVATE StandInsStatic.cpp)
backstop_place_file(../../include/backstop/pool.h include/backstop)
backstop_add_options()
