#include "cli/binaries.h"

struct mp_error *mp_gather_binaries(const struct mp_binary_settings *settings, struct mp_binaries *binaries)
{
	MP_EACH(directory, &settings->debug_dirs)
		MP_TRY(mp_binaries_add_debug_dir(binaries, *directory));
	MP_EACH(path, &settings->paths)
		MP_TRY(mp_binaries_add(binaries, *path));
	return NULL;
}
