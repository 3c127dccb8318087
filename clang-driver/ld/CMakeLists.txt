# Apart from the driver, which starts once per compile and so avoids libLLVM.so.
add_executable(backstop-ld
  ../Execute.cpp
  ../MemoryFile.cpp
  Forwarders.cpp
  Image.cpp
  Link.cpp
  Main.cpp
  Object.cpp
  Patch.cpp
  Plan.cpp
  Process.cpp
  Repair.cpp
  Resolvers.cpp
  Scratch.cpp
  Script.cpp
  VersionScript.cpp)
if(LLVM_LINK_LLVM_DYLIB)
  set(libraries LLVM)
else()
  llvm_map_components_to_libnames(libraries
    Core Demangle Object X86AsmParser X86Desc X86Disassembler X86Info)
endif()
target_link_libraries(backstop-ld PRIVATE
  backstop-options backstop-llvm-headers ${libraries})
target_include_directories(backstop-ld PRIVATE ../..)
target_precompile_headers(backstop-ld PRIVATE
  <llvm/ADT/StringExtras.h> <llvm/Object/ELF.h> <llvm/Support/FileSystem.h>)
set_target_properties(backstop-ld PROPERTIES OUTPUT_NAME ld
  BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "${LLVM_LIBRARY_DIR}")
backstop_place_target(backstop-ld ${BACKSTOP_PRIVATE_LIBDIR}/linker)
place_link(${BACKSTOP_PRIVATE_LIBDIR}/linker/ld.lld ld)
