# What CPack makes of the installed tree: a tarball and a Debian package.

set(CPACK_GENERATOR TGZ)
find_program(BACKSTOP_DPKG_SHLIBDEPS dpkg-shlibdeps)
if(BACKSTOP_DPKG_SHLIBDEPS)
  list(APPEND CPACK_GENERATOR DEB)
endif()

set(CPACK_PACKAGE_NAME backstop)
# Debian requires the field. It is for whoever distributes a package to fill in.
set(CPACK_PACKAGE_CONTACT unspecified
    CACHE STRING "The Maintainer field of the Debian package")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY
    "compiler and runtime hardening for C and C++")
set(CPACK_PACKAGE_DESCRIPTION
"Backstop adds shadow stacks, split stacks, execute-only code, diversification
and two hardened heaps to Clang ${LLVM_VERSION_MAJOR}, as more names for -fsanitize=.")
set(CPACK_PACKAGE_FILE_NAME "backstop-${PROJECT_VERSION}-x86_64-linux")
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PRE_BUILD_SCRIPTS "${CMAKE_CURRENT_LIST_DIR}/TidyPackage.cmake")
set(CPACK_SOURCE_GENERATOR TGZ)
string(REGEX REPLACE "[][^$.*+?|()]" [[\\\0]] source "${PROJECT_SOURCE_DIR}")
set(CPACK_SOURCE_IGNORE_FILES "^${source}/(build|[.]git(/|$))" __pycache__)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# dpkg-shlibdeps sees none of these. The plugin takes its symbols from the Clang
# or the lld that loads it, CMake needs llvm-ar for LTO, and backstop-verify finds
# libLLVM by a path that no package lists.
set(major ${LLVM_VERSION_MAJOR})
set(at_least "(>= 1:${major}.${LLVM_VERSION_MINOR}.${LLVM_VERSION_PATCH}~)")
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "clang-${major} ${at_least}, lld-${major} ${at_least}, llvm-${major}")
string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libllvm${major} ${at_least}")
# For Clang's own sanitizers; for C++20 modules.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libclang-rt-${major}-dev, clang-tools-${major}")

include(CPack)
