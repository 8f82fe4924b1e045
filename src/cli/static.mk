# `make static` links the objects of the command once more, into one file that needs no library at run time.
.PHONY: static
static: mpconv-static
CLEANFILES += mpconv-static libelfgaps.a

EXTRA_LIBRARIES = libelfgaps.a
libelfgaps_a_SOURCES = src/binary/elf/libelf_gaps.c

# They are a group because libelf needs zstd on some systems and does not always say so.
static_libs = $(DEPENDENCY_LIBS) $(STATIC_LIBS) -lm

mpconv-static: $(mpconv_OBJECTS) libmpcore.a libelfgaps.a
	@$(srcdir)/scripts/check-static-libraries $(static_libs) -- $(CC) $(CFLAGS) $(LDFLAGS)
	$(AM_V_CCLD)$(LINK) -static $(mpconv_OBJECTS) libmpcore.a \
		-Wl,--start-group $(static_libs) -Wl,--end-group libelfgaps.a
