#include "base/units.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

static MP_PRINTF(1, 2) struct mp_figure figure_of(const char *format, ...)
{
	struct mp_figure figure;
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(figure.text, sizeof(figure.text), format, arguments);
	va_end(arguments);
	return figure;
}

struct mp_figure mp_fixed(double value, int decimals)
{
	if (!(fabs(value) < 1e20))
		return figure_of("%s", isnan(value) ? "nan" : "inf");
	double scale = pow(10, decimals), scaled = round(fabs(value) * scale);
	return figure_of("%s%.0f.%0*.0f", value < 0 ? "-" : "", floor(scaled / scale), decimals, fmod(scaled, scale));
}

static struct mp_figure grouped(uint64_t value)
{
	if (value < 1000)
		return figure_of("%" PRIu64, value);
	return figure_of("%s,%03" PRIu64, grouped(value / 1000).text, value % 1000);
}

static struct mp_figure bytes(uint64_t value)
{
	static const char *const units[] = {"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
	if (value < 1024)
		return figure_of("%" PRIu64 " B", value);
	double scaled = (double)value / 1024;
	size_t unit = 0;
	while (scaled >= 1023.95) {
		scaled /= 1024;
		unit++;
	}
	return figure_of("%s %s", mp_fixed(scaled, 1).text, units[unit]);
}

// Seconds are the largest unit, because clang's threshold is given in them.
static struct mp_figure milliseconds(uint64_t value)
{
	if (value < 1000)
		return figure_of("%" PRIu64 " ms", value);
	return figure_of("%s.%" PRIu64 " s", grouped(value / 1000).text, value % 1000 / 100);
}

struct mp_figure mp_amount(enum mp_measure unit, uint64_t value)
{
	if (unit == MP_UNIT_BYTES)
		return bytes(value);
	return unit == MP_UNIT_MILLISECONDS ? milliseconds(value) : grouped(value);
}

struct mp_figure mp_share(uint64_t part, uint64_t whole)
{
	double percent = mp_percent(part, whole);
	if (!part || !whole)
		return figure_of("0%%");
	if (part == whole)
		return figure_of("100%%");
	if (percent < 0.05)
		return figure_of("<0.1%%");
	return figure_of("%s%%", mp_fixed(part < whole ? MP_MIN(percent, 99.9) : percent, 1).text);
}
