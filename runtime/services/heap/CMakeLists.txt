# The layer that the allocators share; docs/reference/heap.md describes it.

add_library(backstop-heap-options INTERFACE)
target_link_libraries(backstop-heap-options INTERFACE backstop-runtime-base)
# Unlike the rest of the runtime this is hot, and is entered by ordinary calls.
# Any other model of thread-local storage may allocate.
target_compile_options(backstop-heap-options INTERFACE
  "$<$<COMPILE_LANGUAGE:C,CXX>:-O2;-ftls-model=initial-exec>")

target_sources(backstop-rt-objects PRIVATE Report.cpp)
backstop_add_options()
backstop_place_file(gcore.py ${BACKSTOP_PRIVATE_LIBDIR})

add_library(backstop-heap-objects OBJECT
  Debugger.cpp
  ../../arch/x86_64/Vector.cpp
  Fork.cpp
  LibraryOperators.cpp
  Malloc.cpp
  MallocInfo.cpp
  Misuse.cpp
  Mutex.cpp
  NewDelete.cpp
  NewFailure.cpp
  Pages.cpp
  PrivateOperators.cpp
  StandIns.cpp
  Start.cpp
  scan/PendingSignals.cpp
  scan/PointerScan.cpp
  scan/Roots.cpp
  scan/SignalStacks.cpp
  scan/StoppedWorld.cpp
  scan/ThreadList.cpp
  scan/Waits.cpp)
target_link_libraries(backstop-heap-objects PRIVATE backstop-heap-options)

target_sources(backstop-heap-dynamic-exe PRIVATE DeepBind.cpp StartDynamic.cpp)
target_sources(backstop-heap-static-exe PRIVATE
  StandInsStatic.cpp StartStatic.cpp scan/WaitsStatic.cpp)
target_sources(backstop-threads-static-exe PRIVATE ThreadsStatic.cpp)

# Makes the allocator NAME from the sources that follow, which implement
# Allocator.h. Its targets are:
#
#   backstop-NAME-objects  those sources alone
#   backstop-NAME          lib/backstop/libbackstop-NAME.a, for executables
#   backstop-NAME-shared   lib/libbackstop-NAME.so, for LD_PRELOAD
function(backstop_add_allocator name)
  set(target backstop-${name})
  add_library(${target}-objects OBJECT ${ARGN})
  target_link_libraries(${target}-objects PRIVATE backstop-heap-options)
  set(objects $<TARGET_OBJECTS:${target}-objects>
              $<TARGET_OBJECTS:backstop-heap-objects>)

  add_library(${target} STATIC ${objects})
  backstop_list_functions(${target})
  backstop_place_target(${target} ${BACKSTOP_PRIVATE_LIBDIR})
  backstop_place_object(${target})

  # With the whole runtime, it stands in for all of libbackstop-rt.so or none.
  add_library(${target}-shared SHARED ${objects}
    $<TARGET_OBJECTS:backstop-rt-objects>
    "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/DeepBind.cpp"
    "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../../exe/Limits.cpp"
    "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/SignalsLibrary.cpp"
    "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/StartLibrary.cpp")
  target_link_libraries(${target}-shared PRIVATE backstop-runtime-options)
  backstop_link_shared_runtime(${target}-shared ${target})
  # Fork handlers that are registered first are the innermost.
  target_link_options(${target}-shared PRIVATE LINKER:-z,initfirst)
  backstop_place_target(${target}-shared lib)

  add_dependencies(backstop-runtime ${target} ${target}-shared)
endfunction()
