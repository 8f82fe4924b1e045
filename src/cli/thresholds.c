#include "cli/thresholds.h"

#include <float.h>

#define FIELD(name) offsetof(struct mp_threshold_settings, name)

#define COLD_DENSITY "memprof-lifetime-access-density-cold-threshold"
#define COLD_LIFETIME "memprof-ave-lifetime-cold-threshold"
#define HOT_DENSITY "memprof-min-ave-lifetime-access-density-hot-threshold"

const struct mp_option_group mp_threshold_options = {
	"Classes of a heap profile (clang takes the same options after -mllvm)",
	(const struct mp_option[]){
		{COLD_DENSITY, MP_OPTION_REAL, FIELD(cold_density), "X",
		 "A cold context has fewer accesses per byte per second than this (default: 0.05)."},
		{COLD_LIFETIME, MP_OPTION_COUNT, FIELD(cold_lifetime_seconds), "SECONDS",
		 "A cold context has at least this mean lifetime (default: 200)."},
		{HOT_DENSITY, MP_OPTION_COUNT, FIELD(hot_density), "N",
		 "A hot context has more accesses per byte per second than this (default: 1000)."},
		{"memprof-use-hot-hints", MP_OPTION_FLAG, FIELD(uses_hot_hints), NULL,
		 "Tell hot contexts from those that are merely not cold."},
		{0},
	},
	&(const struct mp_option_scope){MP_ALL_WITH(MP_HOLDS_HEAP), MP_ALL_WITH(MP_HOLDS_HEAP) |
																	MP_ALL_WITH(MP_HOLDS_REPORT) |
																	MP_ONLY(MP_FORMAT_PPROF) | MP_ONLY(MP_FORMAT_HTML)},
};

struct mp_error *mp_settle_thresholds(struct mp_threshold_settings *settings, const struct mp_arguments *arguments)
{
	if (settings->cold_lifetime_seconds > UINT32_MAX || settings->hot_density > UINT32_MAX)
		return mp_refuse("--%s is too large; clang takes at most %u",
						 settings->hot_density > UINT32_MAX ? HOT_DENSITY : COLD_LIFETIME, UINT32_MAX);
	struct mp_thresholds *thresholds = &settings->settled;
	*thresholds = mp_clang_thresholds;
	thresholds->uses_hot_hints = settings->uses_hot_hints;
	if (mp_option_given(arguments, COLD_DENSITY))
		thresholds->cold_density = (float)MP_MIN(settings->cold_density, FLT_MAX);
	if (mp_option_given(arguments, COLD_LIFETIME))
		thresholds->cold_lifetime_seconds = (uint32_t)settings->cold_lifetime_seconds;
	if (mp_option_given(arguments, HOT_DENSITY))
		thresholds->hot_density = (uint32_t)settings->hot_density;
	MP_EACH_OPTION(option, &mp_threshold_options)
		if (mp_option_given(arguments, option->names))
			settings->given = thresholds;
	return NULL;
}
