// The raw heap profile that a program built with -fmemory-profile writes. README.md has the layout.
#ifndef MP_FORMATS_RAW_H
#define MP_FORMATS_RAW_H

#include "base/input.h"
#include "formats/load_options.h"
#include "model/heap/addresses.h"

#define MP_RAW_MAGIC "\x81rforpm\xff"

bool mp_raw_recognise(struct mp_str start);
/** Reads every dump of the input into `addresses`, which must be empty. */
MP_MUST_USE struct mp_error *mp_raw_read(struct mp_addresses *addresses, struct mp_input *input,
										 const struct mp_load_options *options, struct mp_log *log);

#endif
