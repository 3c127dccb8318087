AC_INIT([sample], [1])
AM_INIT_AUTOMAKE([foreign])
AC_PROG_CC
AC_PROG_CXX
LT_INIT([disable-static])
AC_CHECK_FUNCS([puts no_such_function])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
