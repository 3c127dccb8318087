# The runtime libraries of docs/internals/abi.md. Each folder adds its sources
# with target_sources() to:
#
#   backstop-module       libbackstop-module.a
#   backstop-rt-objects   both libbackstop-rt.a and libbackstop-rt.so
#   backstop-rt-shared    libbackstop-rt.so alone
#   backstop-library      libbackstop-library.o, for a library with its own
#                         copy of the runtime
#   backstop-sweep        libbackstop-sweep.o, for -fsanitize-freeguard-sweep
#   backstop-dynamic-exe  libbackstop-dynamic-exe.o, the mirror's interposers
#   backstop-static-exe   libbackstop-static-exe.o, the same for static links
#   backstop-waits-static-exe
#                         the rest of those, unless there is an allocator
#   backstop-threads-static-exe
#                         an allocator's pthread_create, if there is no mirror
#   backstop-PART-dynamic-exe, backstop-PART-static-exe
#                         their counterparts for execute-only code (xom), for
#                         the split stack (splitstack), for sigaction (signals),
#                         for the allocators (heap) and for Oscar (oscar)
#
# An allocator's folder calls backstop_add_allocator(), from heap/.

add_library(backstop-runtime-base INTERFACE)
target_link_libraries(backstop-runtime-base INTERFACE backstop-options)
target_include_directories(backstop-runtime-base INTERFACE
  . .. include "${CMAKE_CURRENT_BINARY_DIR}")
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
set(sections "${PROJECT_SOURCE_DIR}/abi/Sections.h")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${sections}")
file(STRINGS "${sections}" line REGEX "^#define BACKSTOP_RUNTIME_LIST_SECTION ")
string(REGEX REPLACE ".* " "--rename-section=.stack_sizes=" rename_list "${line}")
function(backstop_list_functions target)
  get_target_property(type ${target} TYPE)
  if(type STREQUAL "STATIC_LIBRARY")
    add_custom_command(TARGET ${target} POST_BUILD VERBATIM
      COMMAND "${LLVM_TOOLS_BINARY_DIR}/llvm-objcopy" "${rename_list}"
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
# A call of an exported function must reach the process's first definition, even
# from the same file. See core/Shared.h.
target_compile_options(backstop-rt-objects PRIVATE
  $<$<COMPILE_LANGUAGE:CXX>:-fsemantic-interposition>)

add_library(backstop-module STATIC)
add_library(backstop-rt STATIC)
add_library(backstop-rt-shared SHARED $<TARGET_OBJECTS:backstop-rt-objects>)

# Makes the file OUTPUT from OBJECTS, which belong to TARGET, by a partial link.
function(backstop_merge_objects output target objects)
  add_custom_command(OUTPUT "${output}" VERBATIM COMMAND_EXPAND_LISTS
    COMMAND "${CMAKE_LINKER}" -r --unique "${objects}" -o "${output}"
    COMMAND "${LLVM_TOOLS_BINARY_DIR}/llvm-objcopy" "${rename_list}"
            "${output}"
    DEPENDS ${target} "${objects}")
endfunction()

# The interposers are objects, which the driver chooses. They cannot be members
# of one archive: lld would take the member that defines sigprocmask, say, for
# any program that calls it.
set(parts)
macro(backstop_add_part target)
  set(object "${PROJECT_BINARY_DIR}/${BACKSTOP_PRIVATE_LIBDIR}/lib${target}.o")
  add_library(${target} OBJECT ${ARGN})
  target_link_libraries(${target} PRIVATE backstop-runtime-options)
  backstop_merge_objects("${object}" ${target} $<TARGET_OBJECTS:${target}>)
  install(FILES "${object}" DESTINATION ${BACKSTOP_PRIVATE_LIBDIR})
  list(APPEND parts "${object}")
endmacro()
foreach(part IN ITEMS "" xom- splitstack- signals- heap- oscar-)
  foreach(kind IN ITEMS dynamic static)
    backstop_add_part(backstop-${part}${kind}-exe exe/StartUp.cpp)
  endforeach()
endforeach()
backstop_add_part(backstop-waits-static-exe)
backstop_add_part(backstop-threads-static-exe)
backstop_add_part(backstop-library)
backstop_add_part(backstop-sweep core/LinkedOptions.cpp)

# Adds the calling folder's sources to the runtime and to libbackstop-module.a.
# They must keep no state, and need no relocation.
function(backstop_add_to_every_module)
  target_sources(backstop-rt-objects PRIVATE ${ARGN})
  file(RELATIVE_PATH folder
    "${CMAKE_CURRENT_FUNCTION_LIST_DIR}" "${CMAKE_CURRENT_SOURCE_DIR}")
  foreach(source IN LISTS ARGN)
    target_sources(backstop-module PRIVATE
      "$<FILTER:$<TARGET_OBJECTS:backstop-rt-objects>,INCLUDE,/${folder}/${source}>")
  endforeach()
endfunction()

# Makes one member NAME.o of libbackstop-rt.a from the calling folder's objects,
# or from those whose names start with the optional pattern. An executable then
# has all of them or none. Files that share hidden state need that, since a
# library gets what the executable lacks from libbackstop-rt.so.
function(backstop_link_as_unit name)
  file(RELATIVE_PATH folder
    "${CMAKE_CURRENT_FUNCTION_LIST_DIR}" "${CMAKE_CURRENT_SOURCE_DIR}")
  set_property(GLOBAL APPEND PROPERTY BACKSTOP_UNITS ${name})
  set_property(GLOBAL PROPERTY BACKSTOP_UNIT_${name}
    "backstop-rt-objects[.]dir/([.]/)?${folder}/${ARGN}")
endfunction()

# Adds the calling folder's Options.def to those that the runtime reads.
function(backstop_add_options)
  file(RELATIVE_PATH folder
    "${CMAKE_CURRENT_FUNCTION_LIST_DIR}" "${CMAKE_CURRENT_SOURCE_DIR}")
  set_property(GLOBAL APPEND_STRING PROPERTY BACKSTOP_OPTION_FILES
    "#include \"${folder}/Options.def\"\n")
endfunction()

# Links TARGET as libNAME.so, and as C, so that it needs libc alone. It is never
# unloaded, because threads and other libraries keep relying on what it set up.
function(backstop_link_shared_runtime target name)
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME ${name} LINKER_LANGUAGE C)
  target_link_options(${target} PRIVATE -nostdlib
    LINKER:-z,now,-z,relro,-z,nodelete,-z,defs,-z,noexecstack)
  target_link_libraries(${target} PRIVATE c)
  set_property(GLOBAL APPEND PROPERTY BACKSTOP_SHARED_RUNTIMES
    $<TARGET_FILE:${target}>)
endfunction()
backstop_link_shared_runtime(backstop-rt-shared backstop-rt)
set(CMAKE_CXX_IMPLICIT_LINK_LIBRARIES "")

set(libraries backstop-module backstop-rt backstop-rt-shared)
add_custom_target(backstop-runtime ALL DEPENDS ${libraries} ${parts})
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
backstop_place_object(backstop-rt)
backstop_place_file(include/backstop/backstop.h include/backstop)

# help=1 lists the options in this order.
add_subdirectory(base)
add_subdirectory(arch/x86_64)
add_subdirectory(os)
add_subdirectory(core)
add_subdirectory(exe)
add_subdirectory(services/mirror)
add_subdirectory(mechanisms/shadowstack)
add_subdirectory(mechanisms/xom)
add_subdirectory(services/checks)
add_subdirectory(mechanisms/splitstack)
add_subdirectory(mechanisms/diversify)
add_subdirectory(services/heap)
add_subdirectory(mechanisms/freeguard)
add_subdirectory(mechanisms/oscar)

get_property(option_files GLOBAL PROPERTY BACKSTOP_OPTION_FILES)
file(CONFIGURE OUTPUT AllOptions.def CONTENT "${option_files}")

get_property(units GLOBAL PROPERTY BACKSTOP_UNITS)
set(single_objects $<TARGET_OBJECTS:backstop-rt-objects>)
foreach(unit IN LISTS units)
  get_property(pattern GLOBAL PROPERTY BACKSTOP_UNIT_${unit})
  set(object "${CMAKE_CURRENT_BINARY_DIR}/${unit}.o")
  backstop_merge_objects("${object}" backstop-rt-objects
    "$<FILTER:$<TARGET_OBJECTS:backstop-rt-objects>,INCLUDE,${pattern}>")
  target_sources(backstop-rt PRIVATE "${object}")
  set(single_objects "$<FILTER:${single_objects},EXCLUDE,${pattern}>")
endforeach()
target_sources(backstop-rt PRIVATE "${single_objects}")
