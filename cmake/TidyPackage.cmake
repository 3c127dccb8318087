# CPack runs this on the tree that it is about to pack.

set(root "${CPACK_TEMPORARY_DIRECTORY}")
if(CPACK_GENERATOR STREQUAL "DEB")
  # Debian's policy asks for these.
  set(share "${root}/usr/share")
  file(RENAME "${share}/doc/backstop/LICENSE" "${share}/doc/backstop/copyright")
  file(CREATE_LINK copyright "${share}/doc/backstop/LICENSE" SYMBOLIC)
  file(GLOB pages "${share}/man/man1/*.1")
  foreach(page IN LISTS pages)
    if(IS_SYMLINK "${page}")
      file(READ_SYMLINK "${page}" target)
      file(REMOVE "${page}")
      file(CREATE_LINK "${target}.gz" "${page}.gz" SYMBOLIC)
    else()
      execute_process(COMMAND gzip -9n "${page}" COMMAND_ERROR_IS_FATAL ANY)
    endif()
  endforeach()
endif()

# Whatever the packager's umask.
execute_process(COMMAND chmod -R u=rwX,go=rX "${root}" COMMAND_ERROR_IS_FATAL ANY)
