target_sources(backstop-rt-objects PRIVATE
  Frames.cpp
  Report.cpp)

target_sources(backstop-module PRIVATE
  Decrypt.cpp
  Keys.cpp
  Personality.cpp
  Relays.S
  Start.cpp
  Tripwire.S)
