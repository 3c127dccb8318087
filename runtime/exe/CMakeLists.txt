target_sources(backstop-signals-dynamic-exe PRIVATE SignalsDynamic.cpp)
target_sources(backstop-signals-static-exe PRIVATE
  NewProgramStatic.cpp
  SignalsStatic.cpp)

foreach(part IN ITEMS dynamic static heap-dynamic heap-static)
  target_sources(backstop-${part}-exe PRIVATE Limits.cpp)
endforeach()

foreach(part IN ITEMS dynamic static)
  target_sources(backstop-${part}-exe PRIVATE SystemCall.cpp)
endforeach()
