// The options that name binaries and their debug files.
#ifndef MP_CLI_BINARIES_H
#define MP_CLI_BINARIES_H

#include "binary/binaries.h"
#include "cli/options.h"

struct mp_binary_settings {
	mp_text_list paths, debug_dirs;
};

/** Rows for a table of options. `offset` is that of the list that receives the values. */
#define MP_BINARY_OPTION(offset) \
	{"binary profiled-binary", MP_OPTION_LIST, (offset), "PATH", \
	 "An executable, a shared library, a debug file or a directory of them. May be repeated."}
#define MP_DEBUG_DIR_OPTION(offset) \
	{"debug-dir", MP_OPTION_LIST, (offset), "DIR", \
	 "Look for the debug files of stripped binaries in DIR, and not in /usr/lib/debug. May be repeated."}

/** Adds what the options name. `binaries` stays empty if no binary is named. */
MP_MUST_USE struct mp_error *mp_gather_binaries(const struct mp_binary_settings *settings,
												struct mp_binaries *binaries);

#endif
