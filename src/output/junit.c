#include "output/junit.h"

#include "base/escape.h"

void mp_begin_junit(struct mp_buffer *out, const char *command)
{
	mp_printf(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"mpconv %s\">\n", command);
}

static struct mp_error *put_lines(struct mp_buffer *out, const struct mp_buffer *lines)
{
	for (struct mp_str rest = mp_buffer_str(lines); rest.size;) {
		mp_put_markup(out, mp_str_split(&rest, '\n'));
		mp_put_char(out, '\n');
	}
	return mp_buffer_error(lines);
}

struct mp_error *mp_put_junit_test(struct mp_buffer *out, const struct mp_junit_test *test)
{
	mp_put_text(out, "  <testsuite name=\"");
	mp_put_markup(out, test->name);
	mp_printf(out, "\" tests=\"1\" failures=\"%d\" errors=\"0\">\n", test->failed_on != NULL);
	mp_printf(out, "    <testcase classname=\"mpconv.%s\" name=\"", test->command);
	mp_put_markup(out, test->name);
	mp_put_text(out, "\">\n");
	// Readers take only one failure, so it holds all that failed.
	if (test->failed_on) {
		mp_printf(out, "      <failure type=\"%s\" message=\"", test->failed_on);
		mp_put_markup(out, mp_buffer_str(&test->reason));
		mp_put_text(out, "\">");
		MP_TRY(put_lines(out, &test->failures));
		mp_put_text(out, "</failure>\n");
	}
	mp_put_text(out, "      <system-out>");
	MP_TRY(put_lines(out, &test->output));
	mp_put_text(out, "</system-out>\n    </testcase>\n  </testsuite>\n");
	return mp_buffer_error(&test->reason);
}

void mp_end_junit(struct mp_buffer *out)
{
	mp_put_text(out, "</testsuites>\n");
}

void mp_junit_test_deinit(struct mp_junit_test *test)
{
	mp_buffer_deinit(&test->reason);
	mp_buffer_deinit(&test->failures);
	mp_buffer_deinit(&test->output);
}
