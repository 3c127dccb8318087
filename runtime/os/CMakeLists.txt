target_sources(backstop-rt-objects PRIVATE
  linux/Maps.cpp
  linux/Peek.cpp
  linux/Random.cpp
  linux/Syscall.cpp
  linux/Vacancy.cpp)
