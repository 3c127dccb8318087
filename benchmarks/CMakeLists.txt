foreach(file cpu2006.cfg cpu2017.cfg llvm-test-suite.cmake)
  backstop_place_file("${PROJECT_SOURCE_DIR}/clang-driver/spec/${file}"
                      share/backstop/spec)
endforeach()

find_package(benchmark CONFIG QUIET)
if(benchmark_FOUND)
  add_subdirectory(micro)
else()
  add_custom_target(microbenchmarks
    COMMAND "${CMAKE_COMMAND}" -E echo
            "Google Benchmark was not found: install libbenchmark-dev and run cmake again"
    COMMAND "${CMAKE_COMMAND}" -E false
    VERBATIM)
endif()
