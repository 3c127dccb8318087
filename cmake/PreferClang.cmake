# Builds with Clang 22, which every user has, unless a compiler was chosen.
if(NOT CMAKE_TOOLCHAIN_FILE
   AND NOT CMAKE_C_COMPILER AND NOT DEFINED ENV{CC}
   AND NOT CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX})
  find_program(preferred_c NAMES clang-22 NO_CACHE)
  find_program(preferred_cxx NAMES clang++-22 NO_CACHE)
  if(preferred_c AND preferred_cxx)
    set(CMAKE_C_COMPILER "${preferred_c}")
    set(CMAKE_CXX_COMPILER "${preferred_cxx}")
  endif()
endif()
