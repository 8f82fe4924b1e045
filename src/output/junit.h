// JUnit XML, as GitLab and Jenkins read it. Each test is a suite of its own, so none has to wait for the others' count.
#ifndef MP_OUTPUT_JUNIT_H
#define MP_OUTPUT_JUNIT_H

#include "base/buffer.h"

/** The buffers hold lines that are not escaped. */
struct mp_junit_test {
	const char *command;   // "verify" or "diff"
	struct mp_str name;    // by which a service follows it from run to run
	const char *failed_on; // NULL if it passes
	struct mp_buffer reason, failures, output;
};

void mp_begin_junit(struct mp_buffer *out, const char *command);
MP_MUST_USE struct mp_error *mp_put_junit_test(struct mp_buffer *out, const struct mp_junit_test *test);
void mp_end_junit(struct mp_buffer *out);
void mp_junit_test_deinit(struct mp_junit_test *test);

#endif
