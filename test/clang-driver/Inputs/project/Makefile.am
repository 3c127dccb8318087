lib_LTLIBRARIES = libinc.la libincxx.la
libinc_la_SOURCES = library.c
libinc_la_CFLAGS = -Werror
libincxx_la_SOURCES = library.cpp
libincxx_la_CXXFLAGS = -Werror
libincxx_la_LDFLAGS = -Wl,-z,defs

bin_PROGRAMS = uses-c uses-cxx
uses_c_SOURCES = main.c
uses_c_LDADD = libinc.la
uses_cxx_SOURCES = main.c
uses_cxx_LDADD = libincxx.la
