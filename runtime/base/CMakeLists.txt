target_sources(backstop-rt-objects PRIVATE Base.cpp)
