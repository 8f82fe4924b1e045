// LLVM's binary sample profiles: extbinary, and the older format without sections. README.md describes the layout.
#ifndef MP_FORMATS_SAMPLE_BINARY_H
#define MP_FORMATS_SAMPLE_BINARY_H

#include "base/input.h"
#include "model/profile.h"

enum { MP_SAMPLE_VERSION = 103, MP_NEWEST_SAMPLE_VERSION = 104, MP_FIRST_CLANG_WITH_SAMPLE_104 = 23 };

/** All zeros is the default. */
struct mp_extbinary_options {
	bool uses_md5; // GUIDs in place of names
	bool compresses;
	bool splits;      // functions without inlinees get sections of their own, which ThinLTO's backends skip
	uint64_t version; // 103 or 104, which differ only in that number; 0 means 103
};

MP_MUST_USE struct mp_error *mp_check_extbinary_options(const struct mp_extbinary_options *options);

bool mp_extbinary_recognise(struct mp_str start);
bool mp_sample_binary_recognise(struct mp_str start);
/** Reads both formats. */
MP_MUST_USE struct mp_error *mp_sample_binary_read(struct mp_profile *profile, struct mp_input *input,
												   struct mp_log *log);
MP_MUST_USE struct mp_error *mp_extbinary_write(struct mp_buffer *out, const struct mp_profile *profile,
												const struct mp_extbinary_options *options, struct mp_log *log);
/** Refuses probes, contexts and functions without a name, which the older format cannot hold. */
MP_MUST_USE struct mp_error *mp_sample_binary_write(struct mp_buffer *out, const struct mp_profile *profile,
													struct mp_log *log);

#endif
