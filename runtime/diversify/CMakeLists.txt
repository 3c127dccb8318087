target_sources(backstop-rt-objects PRIVATE
  Keys.cpp
  Report.cpp)

target_sources(backstop-module PRIVATE
  Decrypt.cpp
  Start.cpp
  Tripwire.S)
