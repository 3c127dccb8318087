target_sources(backstop-rt-objects PRIVATE
  linux/Error.cpp
  linux/Memory.cpp
  linux/Poison.cpp
  linux/x86_64/Restorer.S
  linux/x86_64/RunInChild.S)

backstop_add_to_every_module(
  Peek.cpp
  linux/Files.cpp
  linux/Maps.cpp
  linux/Random.cpp
  linux/Signals.cpp)
