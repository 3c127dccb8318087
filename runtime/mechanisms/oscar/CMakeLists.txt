# The modules have an order, and each may use only those before it:
#
#   state      Config ForkState Limits Block Metadata BlockMap Arena
#   helpers    Handshake History Lifetimes PageMap ReentrancyGuard StoppedWorld
#              DeadStacks Ownership Crowding Poisoner Sharing
#   memory     Slab SlabList Revoke Views Recycler Quarantine Setup
#   back ends  SubheapBase Dedicated RemapBackend ViewBackend
#   process    Subheap SubheapTable Reuse Retry Fork Faults
#   entries    ForkHandlers Interface Pool
backstop_add_allocator(oscar
  Arena.cpp
  BlockMap.cpp
  Config.cpp
  Crowding.cpp
  DeadStacks.cpp
  Dedicated.cpp
  Faults.cpp
  Fork.cpp
  ForkHandlers.cpp
  ForkState.cpp
  Handshake.cpp
  History.cpp
  Interface.cpp
  Limits.cpp
  Ownership.cpp
  PageMap.cpp
  Poisoner.cpp
  Pool.cpp
  Quarantine.cpp
  Recycler.cpp
  RemapBackend.cpp
  Retry.cpp
  Reuse.cpp
  Revoke.cpp
  Setup.cpp
  Slab.cpp
  SlabList.cpp
  StoppedWorld.cpp
  Subheap.cpp
  SubheapTable.cpp
  ViewBackend.cpp
  Views.cpp)
backstop_place_file(../../include/backstop/pool.h include/backstop)
backstop_add_options()
