target_sources(backstop-signals-dynamic-exe PRIVATE SignalsDynamic.cpp)
target_sources(backstop-signals-static-exe PRIVATE SignalsStatic.cpp)
