AC_PREREQ([2.69])
AC_INIT([mpconv], [0.1.0])
AC_CONFIG_SRCDIR([src/model/profile.h])
AC_CONFIG_AUX_DIR([build-aux])
AM_INIT_AUTOMAKE([no-define 1.16 foreign subdir-objects tar-pax -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AC_SYS_LARGEFILE
AM_PROG_AR
AC_PROG_RANLIB
AC_CHECK_TOOL([OBJCOPY], [objcopy])
AS_IF([test -z "$OBJCOPY"], [AC_MSG_ERROR([objcopy is missing; install the package binutils])])
PKG_PROG_PKG_CONFIG
AS_IF([test -z "$PKG_CONFIG"], [AC_MSG_ERROR([pkg-config is missing; install the package pkg-config])])

dnl MP_REQUIRE(PREFIX, pkg-config module, Debian package, [what to try without the module, which may set PREFIX_LIBS])
AC_DEFUN([MP_REQUIRE], [
  PKG_CHECK_MODULES([$1], [$2], [STATIC_LIBS="$STATIC_LIBS `$PKG_CONFIG --static --libs '$2' 2>/dev/null`"], [
    $4
    AS_IF([test -z "$$1_LIBS"], [AC_MSG_ERROR([$2 is missing; install it (on Debian, the package $3)])])
  ])
  DEPENDENCY_CFLAGS="$DEPENDENCY_CFLAGS $$1_CFLAGS"
  DEPENDENCY_LIBS="$DEPENDENCY_LIBS $$1_LIBS"
])
AC_SUBST([DEPENDENCY_CFLAGS])
AC_SUBST([DEPENDENCY_LIBS])
AC_SUBST([STATIC_LIBS])

MP_REQUIRE([YAML], [yaml-0.1], [libyaml-dev])
MP_REQUIRE([ZLIB], [zlib], [zlib1g-dev])
dnl Older packages of libdeflate have no pkg-config file.
MP_REQUIRE([DEFLATE], [libdeflate], [libdeflate-dev],
  [AC_CHECK_LIB([deflate], [libdeflate_zlib_decompress], [DEFLATE_LIBS=-ldeflate])])
MP_REQUIRE([ZSTD], [libzstd], [libzstd-dev])
MP_REQUIRE([LIBELF], [libelf], [libelf-dev])
MP_REQUIRE([CAPSTONE], [capstone >= 4], [libcapstone-dev])
MP_REQUIRE([MD], [libmd], [libmd-dev])
AC_CHECK_HEADER([xxhash.h], [], [AC_MSG_ERROR([xxhash.h is missing; install it (on Debian, the package libxxhash-dev)])])

AC_ARG_WITH([libiberty], [AS_HELP_STRING([--without-libiberty], [show C++ and Rust names mangled])])
AS_IF([test "$with_libiberty" != no], [
  have_libiberty=no
  AC_CHECK_HEADER([libiberty/demangle.h], [AC_CHECK_LIB([iberty], [rust_demangle_callback], [have_libiberty=yes])], [],
    [#define HAVE_DECL_BASENAME 1])
  AS_IF([test "$have_libiberty" = yes],
    [AC_DEFINE([HAVE_LIBIBERTY], [1], [Define to demangle names with libiberty.])
     DEPENDENCY_LIBS="$DEPENDENCY_LIBS -liberty"],
    [test "$with_libiberty" = yes],
    [AC_MSG_ERROR([libiberty is missing; install it (on Debian, the package libiberty-dev)])],
    [AC_MSG_WARN([libiberty is missing (on Debian, the package libiberty-dev), so names will be shown mangled])])
])

PKG_CHECK_MODULES([CMOCKA], [cmocka], [have_cmocka=yes], [have_cmocka=no])
AM_CONDITIONAL([HAVE_CMOCKA], [test "$have_cmocka" = yes])
AC_CHECK_PROGS([PYTEST], [pytest-3 pytest])

dnl After -flto, gcc's -r gives bytecode unless told otherwise. clang's does not, and lacks the flag.
AS_IF([$CC -flinker-output=nolto-rel -E -x c /dev/null >/dev/null 2>&1], [NATIVE_PARTIAL_LINK=-flinker-output=nolto-rel])
AC_SUBST([NATIVE_PARTIAL_LINK])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
WARNING_CFLAGS="-Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion -Wformat=2 -Wundef -Wvla -Wwrite-strings \
-Wstrict-prototypes -Wmissing-prototypes -Wpointer-arith -Wimplicit-fallthrough -Wno-missing-field-initializers"
AS_IF([test "$enable_werror" = yes], [WARNING_CFLAGS="$WARNING_CFLAGS -Werror"])
AC_SUBST([WARNING_CFLAGS])

AC_CONFIG_HEADERS([config.h])
AC_CONFIG_FILES([Makefile src/api/mpconv.pc])
AC_OUTPUT
