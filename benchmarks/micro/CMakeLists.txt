# The microbenchmarks are not part of `all`. The driver builds every variant, the
# plain one too, so that they differ in nothing but their flags.
add_custom_target(microbenchmarks)

set(common_flags -O2 -Wall -Wextra $<$<BOOL:${BACKSTOP_WERROR}>:-Werror>)
set(google_benchmark --driver-mode=g++ -std=c++17 -pthread
  "-I$<JOIN:$<TARGET_PROPERTY:benchmark::benchmark,INTERFACE_INCLUDE_DIRECTORIES>,$<SEMICOLON>-I>"
  $<TARGET_LINKER_FILE:benchmark::benchmark_main>
  $<TARGET_LINKER_FILE:benchmark::benchmark>
  -Wl,-rpath,$<TARGET_FILE_DIR:benchmark::benchmark>)

function(add_microbenchmark name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;FLAGS")
  list(TRANSFORM arg_SOURCES PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/")
  add_custom_command(OUTPUT ${name}
    COMMAND backstop-clang ${common_flags} ${arg_SOURCES} ${arg_FLAGS} -o ${name}
    DEPENDS ${arg_SOURCES} backstop-clang backstop-runtime
            "${PROJECT_BINARY_DIR}/${BACKSTOP_PRIVATE_LIBDIR}/libbackstop-rt.a"
    COMMAND_EXPAND_LISTS VERBATIM)
  target_sources(microbenchmarks PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/${name}")
endfunction()

function(add_variant name)
  add_microbenchmark(${name} SOURCES Calls.cpp Starting.cpp Unwinding.cpp
                     FLAGS ${google_benchmark} ${ARGN})
  add_microbenchmark(${name}-empty SOURCES Empty.c FLAGS ${ARGN})
endfunction()

add_variant(plain)
add_variant(shadowstack -fsanitize=shadowstack)
add_variant(shadowstack-no-elide -fsanitize=shadowstack
            -fno-sanitize-shadowstack-elide)
add_variant(traditional -fsanitize=shadowstack
            -fsanitize-shadowstack-layout=traditional)
add_microbenchmark(addressing SOURCES Addressing.cpp FLAGS ${google_benchmark})
add_microbenchmark(allocation SOURCES Allocation.cpp FLAGS ${google_benchmark})
