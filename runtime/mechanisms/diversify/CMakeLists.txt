target_sources(backstop-rt-objects PRIVATE
  Frames.cpp
  Report.cpp
  Tracer.cpp)
backstop_link_as_unit(diversify)

target_sources(backstop-module PRIVATE
  Backtrace.cpp
  Decrypt.cpp
  Personality.cpp
  ReturnKeys.cpp
  x86_64/Relays.S
  Start.cpp
  x86_64/Tripwire.S)
