// The raw heap profile that a program built with -fmemory-profile writes. README.md has the layout.
#ifndef MP_FORMATS_RAW_H
#define MP_FORMATS_RAW_H

#include "base/input.h"
#include "model/heap/addresses.h"

#define MP_RAW_MAGIC "\x81rforpm\xff"

struct mp_raw_options {
	bool keeps_histograms;
	bool keeps_stray_words;    // as addresses in the program, which is what llvm-profdata takes them for
	mp_schema skipped_metrics; // which get no columns; clang's four always do. None if histograms are kept
};

bool mp_raw_recognise(struct mp_str start);
/** Reads every dump of the input into `addresses`, which must be empty. */
MP_MUST_USE struct mp_error *mp_raw_read(struct mp_addresses *addresses, struct mp_input *input,
										 struct mp_raw_options options, struct mp_log *log);

#endif
