# The CMake package. src/api/local.mk has the rules that install installation.cmake.
cmakedir = $(libdir)/cmake/mpconv
dist_cmake_DATA = \
	%D%/fallback.cpp \
	%D%/hints.cmake \
	%D%/line-tables.cfg \
	%D%/mpconv-config-version.cmake \
	%D%/mpconv-config.cmake \
	%D%/profile-flags.cmake \
	%D%/use-profile.cmake \
	%D%/verify-options.cmake \
	%D%/watch-profile.cmake
