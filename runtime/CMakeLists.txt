# The runtime libraries of docs/architecture.md. Each folder adds its sources
# with target_sources() to:
#
#   backstop-module       libbackstop-module.a
#   backstop-rt-objects   both libbackstop-rt.a and libbackstop-rt.so
#   backstop-rt           libbackstop-rt.a alone
#   backstop-rt-shared    libbackstop-rt.so alone
#   backstop-dynamic-exe  libbackstop-dynamic-exe.a
#   backstop-static-exe   libbackstop-static-exe.a
#   backstop-PART-dynamic-exe, backstop-PART-static-exe
#                         their counterparts for execute-only code (xom), for
#                         the split stack (splitstack), for both (signals) and
#                         for the allocators (heap)
#
# An allocator's folder calls backstop_add_allocator(), from heap/.

add_library(backstop-runtime-base INTERFACE)
target_link_libraries(backstop-runtime-base INTERFACE backstop-options)
target_include_directories(backstop-runtime-base INTERFACE . .. include)
target_compile_options(backstop-runtime-base INTERFACE
  # An object without this marking would switch CET off for the whole program.
  -fcf-protection=full
  $<$<COMPILE_LANGUAGE:ASM>:-Wa,--noexecstack>
  "$<$<COMPILE_LANGUAGE:C,CXX>:-fno-plt;-fno-stack-protector;-U_FORTIFY_SOURCE>"
  "$<$<COMPILE_LANGUAGE:C,CXX>:-fno-sanitize=all;-fno-lto;-fvisibility=hidden>"
  "$<$<COMPILE_LANGUAGE:C,CXX>:-fasynchronous-unwind-tables>"
  "$<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions;-fno-rtti;-nostdinc++>"
  "$<$<COMPILE_LANGUAGE:CXX>:-fno-threadsafe-statics>")

# The archives list their functions, so that the verifier can tell them from a
# program's. The list is Clang's .stack_sizes, renamed. Gold lets it refer to
# discarded code only under a name with this prefix, and then leaves the offset
# in the section, which -ffunction-sections makes zero. A table of significant
# addresses need not survive the renaming.
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  target_compile_options(backstop-runtime-base INTERFACE
    "$<$<COMPILE_LANGUAGE:C,CXX>:-fstack-size-section;-ffunction-sections>"
    "$<$<COMPILE_LANGUAGE:C,CXX>:-fno-addrsig>")
else()
  message(WARNING "Only Clang can list the runtime's functions, so "
                  "backstop-verify --require will count them as unprotected")
endif()
function(backstop_list_functions target)
  get_target_property(type ${target} TYPE)
  if(type STREQUAL "STATIC_LIBRARY")
    add_custom_command(TARGET ${target} POST_BUILD VERBATIM
      COMMAND "${LLVM_TOOLS_BINARY_DIR}/llvm-objcopy"
              --rename-section=.stack_sizes=.gnu.build.attributes_backstop
              $<TARGET_FILE:${target}>)
  endif()
endfunction()

add_library(backstop-runtime-options INTERFACE)
target_link_libraries(backstop-runtime-options INTERFACE backstop-runtime-base)
# The runtime is cold, is entered with the program's vector registers live, and
# must not call into libc behind its own back.
target_compile_options(backstop-runtime-options INTERFACE
  "$<$<COMPILE_LANGUAGE:C,CXX>:-Os;-mgeneral-regs-only;-fno-builtin>")

set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF)

add_library(backstop-rt-objects OBJECT)
target_link_libraries(backstop-rt-objects PRIVATE backstop-runtime-options)
target_compile_definitions(backstop-rt-objects PRIVATE BACKSTOP_REDIRECT_BUILTINS)

add_library(backstop-module STATIC)
add_library(backstop-rt STATIC $<TARGET_OBJECTS:backstop-rt-objects>)
add_library(backstop-rt-shared SHARED $<TARGET_OBJECTS:backstop-rt-objects>)
add_library(backstop-dynamic-exe STATIC)
add_library(backstop-static-exe STATIC)
set(parts)
foreach(part IN ITEMS xom splitstack signals heap)
  add_library(backstop-${part}-dynamic-exe STATIC)
  add_library(backstop-${part}-static-exe STATIC)
  list(APPEND parts backstop-${part}-dynamic-exe backstop-${part}-static-exe)
endforeach()

# Links TARGET as libNAME.so, and as C, so that it needs libc alone. It is never
# unloaded, because threads and other libraries keep relying on what it set up.
function(backstop_link_shared_runtime target name)
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME ${name} LINKER_LANGUAGE C)
  target_link_options(${target} PRIVATE -nostdlib
    LINKER:-z,now,-z,relro,-z,nodelete,-z,defs,-z,noexecstack)
  target_link_libraries(${target} PRIVATE c)
endfunction()
backstop_link_shared_runtime(backstop-rt-shared backstop-rt)
set(CMAKE_CXX_IMPLICIT_LINK_LIBRARIES "")

set(libraries backstop-module backstop-rt backstop-rt-shared
              backstop-dynamic-exe backstop-static-exe ${parts})
add_custom_target(backstop-runtime DEPENDS ${libraries})
foreach(library IN LISTS libraries)
  target_link_libraries(${library} PRIVATE backstop-runtime-options)
  backstop_list_functions(${library})
  backstop_place_target(${library} ${BACKSTOP_PRIVATE_LIBDIR})
endforeach()

# Makes the archive TARGET into a single object as well, whose symbols
# --exclude-libs does not hide.
function(backstop_place_object target)
  set(object "${PROJECT_BINARY_DIR}/${BACKSTOP_PRIVATE_LIBDIR}/lib${target}.o")
  add_custom_command(TARGET ${target} POST_BUILD VERBATIM
    COMMAND "${CMAKE_LINKER}" -r --unique --whole-archive
            $<TARGET_FILE:${target}> -o "${object}"
    BYPRODUCTS "${object}")
  install(FILES "${object}" DESTINATION ${BACKSTOP_PRIVATE_LIBDIR})
endfunction()
foreach(library IN LISTS libraries)
  if(library MATCHES "-(rt|dynamic-exe)$")
    backstop_place_object(${library})
  endif()
endforeach()
backstop_place_file(include/backstop/backstop.h include/backstop)

add_subdirectory(base)
add_subdirectory(arch/x86_64)
add_subdirectory(os)
add_subdirectory(core)
add_subdirectory(exe)
target_sources(backstop-module PRIVATE mechanisms/shadowstack/x86_64/MismatchEntry.S)
target_sources(backstop-rt-objects PRIVATE
  mechanisms/shadowstack/Mismatch.cpp mechanisms/shadowstack/x86_64/MismatchStub.S)
add_subdirectory(services/checks)
add_subdirectory(services/mirror)
add_subdirectory(mechanisms/shadowstack)
add_subdirectory(mechanisms/xom)
add_subdirectory(mechanisms/splitstack)
add_subdirectory(mechanisms/diversify)
add_subdirectory(services/heap)
add_subdirectory(mechanisms/freeguard)
add_subdirectory(mechanisms/oscar)
