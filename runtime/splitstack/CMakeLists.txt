target_sources(backstop-module PRIVATE
  Boundary.S)

add_subdirectory(signals)
