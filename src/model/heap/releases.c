#include "model/heap/releases.h"

#define FIELDS_OF_LLVM_16 MP_SCHEMA_UP_TO(25)

static const struct mp_clang_release releases[] = {
	{"clang-16", 9, 0, 0, FIELDS_OF_LLVM_16, true},
	{"clang-17", 10, 0, 0, FIELDS_OF_LLVM_16, true},
	{"clang-18", 11, 0, 0, FIELDS_OF_LLVM_16, true},
	{"clang-19", 12, 0, 3, 0, true},
	{"clang-20", 12, 2, 3},
	{"clang-21", 12, 2, 4},
	{"clang-22", 13, 2, 4},
	{"clang-23", 14, 2, 4},
};

struct mp_error *mp_check_clang_release(unsigned release)
{
	if (!release || (release >= MP_OLDEST_CLANG && release <= MP_NEWEST_CLANG))
		return NULL;
	return mp_refuse("clang %u is unknown; give a release from %d to %d", release, MP_OLDEST_CLANG, MP_NEWEST_CLANG);
}

const struct mp_clang_release *mp_clang_release(unsigned release)
{
	return &releases[release - MP_OLDEST_CLANG];
}

bool mp_clang_reads(const struct mp_clang_release *clang, const struct mp_indexed_target *file,
					struct mp_buffer *reasons)
{
	bool container_is_new = file->container > clang->container;
	bool version_is_wrong = file->version < clang->oldest_memprof || file->version > clang->newest_memprof;
	bool schema_is_wrong = clang->only_schema && file->schema != clang->only_schema;
	if (reasons && container_is_new)
		mp_printf(reasons, "it reads containers up to %u, not %u", clang->container, file->container);
	if (reasons && version_is_wrong) {
		mp_printf(reasons, "%sit reads MemProf V%u", container_is_new ? ", and " : "", clang->oldest_memprof);
		if (clang->newest_memprof != clang->oldest_memprof)
			mp_printf(reasons, " to V%u", clang->newest_memprof);
		mp_printf(reasons, ", not V%u", file->version);
	}
	if (reasons && schema_is_wrong)
		mp_printf(reasons, "%sit needs exactly fields 1 to %d, not these %d",
				  container_is_new || version_is_wrong ? ", and " : "", __builtin_popcount(clang->only_schema),
				  __builtin_popcount(file->schema));
	return !container_is_new && !version_is_wrong && !schema_is_wrong;
}
