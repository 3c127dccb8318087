find_path(BACKSTOP_CLANG_INCLUDE_DIR clang/Options/Options.h REQUIRED
          HINTS ${LLVM_INCLUDE_DIRS})
find_library(BACKSTOP_CLANG_OPTIONS libclangOptions.a REQUIRED
             HINTS ${LLVM_LIBRARY_DIRS})
find_library(BACKSTOP_CLANG_BASIC libclangBasic.a REQUIRED
             HINTS ${LLVM_LIBRARY_DIRS})

set(digest "${CMAKE_CURRENT_BINARY_DIR}/Version.cpp")
add_custom_command(OUTPUT "${digest}"
  COMMAND "${CMAKE_COMMAND}" "-DPLUGIN=$<TARGET_FILE:BackstopPasses>"
          "-DVERSION=${PROJECT_VERSION}" "-DOUTPUT=${digest}"
          -P "${CMAKE_CURRENT_SOURCE_DIR}/EmbedDigest.cmake"
  DEPENDS BackstopPasses EmbedDigest.cmake
  VERBATIM)

# Apart from the executable, so that compiling these need not wait for the plugin.
add_library(backstop-driver OBJECT
  Archives.cpp
  CacheKey.cpp
  Clang.cpp
  Compatibility.cpp
  CompileArgs.cpp
  ConfigFiles.cpp
  Distcc.cpp
  Execute.cpp
  Flags.cpp
  Help.cpp
  IgnoreLists.cpp
  Job.cpp
  LinkArgs.cpp
  Linker.cpp
  Main.cpp
  MemoryFile.cpp
  Request.cpp
  ResponseFiles.cpp
  Translation.cpp
  Warnings.cpp)
target_link_libraries(backstop-driver PRIVATE
  backstop-options backstop-llvm-headers backstop-ignorelist)
target_include_directories(backstop-driver PRIVATE ..)
target_include_directories(backstop-driver SYSTEM PRIVATE
  "${BACKSTOP_CLANG_INCLUDE_DIR}")
target_precompile_headers(backstop-driver PRIVATE
  <llvm/ADT/StringExtras.h> <llvm/Option/ArgList.h> <llvm/Support/FileSystem.h>
  <llvm/Support/FormatVariadic.h> <llvm/Support/MemoryBuffer.h>)
target_compile_definitions(backstop-driver PRIVATE
  BACKSTOP_CLANG="${BACKSTOP_CLANG}"
  BACKSTOP_PLUGIN_NAME="$<TARGET_FILE_NAME:BackstopPasses>"
  BACKSTOP_PRIVATE_LIBDIR="${BACKSTOP_PRIVATE_LIBDIR}")

add_executable(backstop-clang "${digest}")
target_include_directories(backstop-clang PRIVATE .)

# The driver starts once per compile, and loading libLLVM.so would take ten
# times as long as all its work. The archives are named as files because their
# targets bring along shared libraries that nothing here calls.
target_link_libraries(backstop-clang PRIVATE
  backstop-driver backstop-ignorelist backstop-options
  "${BACKSTOP_CLANG_OPTIONS}" "${BACKSTOP_CLANG_BASIC}"
  $<TARGET_FILE:LLVMOption> $<TARGET_FILE:LLVMTargetParser>
  $<TARGET_FILE:LLVMSupport> $<TARGET_FILE:LLVMDemangle>)
target_link_options(backstop-clang PRIVATE
  -static-libstdc++ -static-libgcc LINKER:--gc-sections,--as-needed)
backstop_place_target(backstop-clang bin)
backstop_place_file(LineMarkers.inc ${BACKSTOP_PRIVATE_LIBDIR})
backstop_place_file(Uncached.txt ${BACKSTOP_PRIVATE_LIBDIR})

# Makes PATH a symbolic link to TARGET, in the build tree and when installed.
function(place_link path target)
  cmake_path(GET path PARENT_PATH directory)
  file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/${directory}")
  file(CREATE_LINK "${target}" "${PROJECT_BINARY_DIR}/${path}" SYMBOLIC)
  install(FILES "${PROJECT_BINARY_DIR}/${path}" DESTINATION "${directory}")
endfunction()

add_subdirectory(ld)
add_dependencies(backstop-clang backstop-ld)

place_link(${BACKSTOP_PRIVATE_LIBDIR}/include/backstop ../../../include/backstop)
place_link(bin/backstop-clang++ backstop-clang)
place_link(libexec/backstop/clang ../../bin/backstop-clang)
place_link(libexec/backstop/clang++ ../../bin/backstop-clang)

# CMake looks for these tools beside the compiler: with the compiler's prefix,
# and with the version before without.
place_link(bin/backstop-clang-scan-deps backstop-clang)
place_link(libexec/backstop/clang-scan-deps-${LLVM_VERSION_MAJOR}
           ../../bin/backstop-clang)
foreach(tool llvm-ar llvm-ranlib)
  foreach(path bin/backstop-${tool} libexec/backstop/${tool}
               libexec/backstop/${tool}-${LLVM_VERSION_MAJOR})
    place_link(${path} "${LLVM_TOOLS_BINARY_DIR}/${tool}")
  endforeach()
endforeach()

# The linker scripts take their numbers and names from abi/.
set(scripts)
foreach(name diversify large-lld layout-gnu layout-lld splitstack tables-gnu
             tables-lld)
  set(source "${CMAKE_CURRENT_SOURCE_DIR}/${name}.ld")
  set(script "${PROJECT_BINARY_DIR}/${BACKSTOP_PRIVATE_LIBDIR}/${name}.ld")
  add_custom_command(OUTPUT "${script}" DEPENDS "${source}" DEPFILE ${name}.d
    COMMAND "${CMAKE_C_COMPILER}" -E -P -x assembler-with-cpp
            "-I${PROJECT_SOURCE_DIR}" -MD -MF ${name}.d -MQ "${script}"
            "${source}" -o "${script}"
    VERBATIM)
  list(APPEND scripts "${script}")
endforeach()
add_custom_target(backstop-linker-scripts DEPENDS ${scripts})
add_dependencies(backstop-clang backstop-linker-scripts)
install(FILES ${scripts} DESTINATION ${BACKSTOP_PRIVATE_LIBDIR})

set(exports "${PROJECT_BINARY_DIR}/${BACKSTOP_PRIVATE_LIBDIR}/exports.list")
get_property(runtimes GLOBAL PROPERTY BACKSTOP_SHARED_RUNTIMES)
add_custom_command(OUTPUT "${exports}"
  COMMAND "${CMAKE_COMMAND}" "-DNM=${LLVM_TOOLS_BINARY_DIR}/llvm-nm"
          "-DLIBRARIES=${runtimes}" "-DOUTPUT=${exports}"
          -P "${CMAKE_CURRENT_SOURCE_DIR}/ListExports.cmake"
  DEPENDS ListExports.cmake ${runtimes}
  VERBATIM)
add_custom_target(backstop-exports-list ALL DEPENDS "${exports}")
install(FILES "${exports}" DESTINATION ${BACKSTOP_PRIVATE_LIBDIR})

# For the build systems of users.
backstop_place_file(toolchain.cmake share/backstop)
backstop_place_file(backstop.ini share/meson/native)
set(package share/cmake/Backstop)
set(package_version "${PROJECT_BINARY_DIR}/${package}/BackstopConfigVersion.cmake")
include(CMakePackageConfigHelpers)
write_basic_package_version_file("${package_version}"
  COMPATIBILITY SameMinorVersion)
install(FILES "${package_version}" DESTINATION ${package})
backstop_place_file(cmake/BackstopConfig.cmake ${package})
backstop_place_file(cmake/replace-compiler.sh ${package})

set(man_page "${PROJECT_BINARY_DIR}/share/man/man1/backstop-clang.1")
add_custom_command(OUTPUT "${man_page}"
  COMMAND "${CMAKE_COMMAND}" "-DDRIVER=$<TARGET_FILE:backstop-clang>"
          "-DVERSION=${PROJECT_VERSION}" "-DOUTPUT=${man_page}"
          -DTEMPLATE=backstop-clang.1.in -P WritePage.cmake
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}/man"
  DEPENDS backstop-clang man/backstop-clang.1.in man/WritePage.cmake
  VERBATIM)
add_custom_target(backstop-man-page ALL DEPENDS "${man_page}")
install(FILES "${man_page}" DESTINATION share/man/man1)
place_link(share/man/man1/backstop-clang++.1 backstop-clang.1)
