# Builds POV-Ray's console program without the image libraries. Its own build
# generates its configure script first and compiles Boost's headers 150 times
# over; with a precompiled header this takes a fraction of the time.
CPPFLAGS = -DHAVE_CONFIG_H -I. -Isource -Isource/backend -Isource/base \
  -Isource/frontend -Iunix -Ivfe -Ivfe/unix
CXXFLAGS = -std=gnu++11 -pthread -w -D_FILE_OFFSET_BITS=64

sources = $(shell find source vfe/*.cpp vfe/unix unix/disp_text.cpp \
  -name '*.cpp' ! -name '*precomp.cpp' ! -path '*/animation/*' | sort)
objects = $(sources:.cpp=.o)

defines = USE_OFFICIAL_BOOST BOOST_BIND_GLOBAL_PLACEHOLDERS LIBZ_MISSING \
  LIBPNG_MISSING LIBJPEG_MISSING LIBTIFF_MISSING OPENEXR_MISSING \
  X_DISPLAY_MISSING IO_RESTRICTIONS_DISABLED HAVE_CLOCK_GETTIME HAVE_GETCWD \
  HAVE_GETRUSAGE HAVE_GETTIMEOFDAY HAVE_NANOSLEEP HAVE_READLINK \
  HAVE_SYS_RESOURCE_H HAVE_SYS_TIME_H HAVE_TIME_H
blanks = BUILD_ARCH BUILT_FOR BUILTIN_IMG_FORMATS BUILTIN_IO_RESTRICTIONS \
  BUILTIN_XWIN_DISPLAY COMPILER_VENDOR COMPILER_VER COMPILER_VERSION CXXFLAGS \
  DISTRIBUTION_MESSAGE_2 MISSING_IMG_FORMATS POVCONFDIR POVCONFDIR_BACKWARD \
  POVLIBDIR
headers = algorithm cmath list map memory set sstream stack stdexcept string \
  vector boost/bind.hpp boost/format.hpp boost/function.hpp boost/thread.hpp \
  boost/thread/condition.hpp

povray: $(objects)
	$(CXX) -pthread $^ -lboost_thread -lz -o $@

config.h:
	printf '#define %s 1\n' $(defines) >$@
	printf '#define %s ""\n' $(blanks) >>$@
	printf '#define %s "%s"\n' PACKAGE povray PACKAGE_NAME POV-Ray \
	  VERSION_BASE 3.7 >>$@

system.pch:
	printf '#include <%s>\n' $(headers) >system.h
	$(CXX) $(CXXFLAGS) -fpch-instantiate-templates -x c++-header -c system.h -o $@

$(objects): config.h system.pch
$(objects): private CPPFLAGS += -include-pch system.pch
