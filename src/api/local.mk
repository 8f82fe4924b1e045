# libmpconv, from the same objects as the program, so that the source is compiled once.
include_HEADERS = src/mpconv.h
pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = src/api/mpconv.pc

noinst_LIBRARIES += libmpapi.a
libmpapi_a_SOURCES = \
	%D%/boundary.c %D%/boundary.h \
	%D%/build.c \
	%D%/diff.c \
	%D%/files.c \
	%D%/gates.c %D%/gates.h \
	%D%/merge.c \
	%D%/rebase.c \
	%D%/verify.c \
	%D%/walk.c
# So that clean-up runs when a caller's C++ exception leaves a callback.
libmpapi_a_CFLAGS = $(AM_CFLAGS) -fexceptions

soname = libmpconv.so.1
version_script = $(srcdir)/src/api/libmpconv.map
EXTRA_DIST += src/api/libmpconv.map examples
CLEANFILES += $(soname) libmpconv.a libmpconv.o

$(soname): $(libmpapi_a_OBJECTS) libmpcore.a $(version_script)
	$(AM_V_CCLD)$(LINK) -shared -Wl,-soname,$@,--version-script,$(version_script),--as-needed \
		$(libmpapi_a_OBJECTS) $(core_libs)

# One object with the hidden names made local, so that they cannot clash with a user's. It has to be machine code even
# after -flto, and to have no groups, which a later link could swap for a user's.
libmpconv.a: $(libmpapi_a_OBJECTS) libmpcore.a
	$(AM_V_AR)$(CC) $(filter -flto% -fuse-ld% -m% -O%,$(CFLAGS) $(LDFLAGS)) $(NATIVE_PARTIAL_LINK) -r -nostdlib \
		-o libmpconv.o $^
	$(AM_V_at)$(OBJCOPY) --localize-hidden --remove-section=.group libmpconv.o && rm -f $@ && $(AR) crs $@ libmpconv.o

all-local: $(soname) libmpconv.a

install-exec-local: $(soname) libmpconv.a
	$(MKDIR_P) '$(DESTDIR)$(libdir)'
	$(INSTALL_DATA) $^ '$(DESTDIR)$(libdir)'
	ln -sf $(soname) '$(DESTDIR)$(libdir)/libmpconv.so'

# This is written only now, since `make install` may be given another prefix than configure was.
install-data-local:
	$(MKDIR_P) '$(DESTDIR)$(cmakedir)'
	{ echo '# Where and how mpconv was installed.'; printf 'set(installed_%s [=[%s]=])\n' \
		version '$(PACKAGE_VERSION)' package '$(cmakedir)' headers '$(includedir)' \
		command '$(bindir)'/"$$(echo mpconv | sed '$(transform)')" \
		shared '$(libdir)/$(soname)' static '$(libdir)/libmpconv.a' dependencies '$(DEPENDENCY_LIBS) -lm -pthread'; \
	} >'$(DESTDIR)$(cmakedir)/installation.cmake'
	chmod 644 '$(DESTDIR)$(cmakedir)/installation.cmake'

uninstall-local:
	rm -f '$(DESTDIR)$(cmakedir)/installation.cmake'
	for file in $(soname) libmpconv.so libmpconv.a; do rm -f '$(DESTDIR)$(libdir)'/$$file; done
