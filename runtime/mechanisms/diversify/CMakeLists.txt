target_sources(backstop-rt-objects PRIVATE
  Frames.cpp
  Report.cpp
  Tracer.cpp)

target_sources(backstop-module PRIVATE
  Backtrace.cpp
  Decrypt.cpp
  Keys.cpp
  Personality.cpp
  x86_64/Relays.S
  Start.cpp
  x86_64/Tripwire.S)
