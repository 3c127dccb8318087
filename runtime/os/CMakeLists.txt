target_sources(backstop-rt-objects PRIVATE
  Peek.cpp
  linux/Error.cpp
  linux/Files.cpp
  linux/Maps.cpp
  linux/Memory.cpp
  linux/Random.cpp
  linux/Signals.cpp
  linux/x86_64/RunInChild.S)
