target_sources(backstop-rt-objects PRIVATE
  Frames.cpp
  Report.cpp
  Tracer.cpp)

target_sources(backstop-module PRIVATE
  Backtrace.cpp
  Decrypt.cpp
  Keys.cpp
  Personality.cpp
  Relays.S
  Start.cpp
  Tripwire.S)
