add_subdirectory(backstop-verify)
if(BACKSTOP_INCLUDE_TESTS)
  add_subdirectory(fuzz)
endif()
