target_sources(backstop-rt-objects PRIVATE
  Base.cpp
  Maps.cpp
  Sealed.cpp
  Syscall.cpp)
