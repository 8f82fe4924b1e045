// Comparing two profiles.
#include "diff/diff.h"
#include "api/boundary.h"
#include "model/view/profile_view.h"

_Static_assert((unsigned)MPCONV_SHRUNK == MP_SHRUNK && (unsigned)MPCONV_NEW == MP_NEW &&
				   (unsigned)MPCONV_REMOVED == MP_REMOVED && (unsigned)MPCONV_FLIPPED == MP_FLIPPED &&
				   (unsigned)MPCONV_RETAINED == MP_RETAINED,
			   "kinds of change are passed as they are");

typedef bool change_visitor(void *context, const struct mpconv_change *change);

static void set_threshold(double *threshold, double given)
{
	if (given != 0)
		*threshold = MP_MAX(given, 0);
}

static struct mp_error *add_run(struct mp_runs *runs, const struct mp_profile *profile)
{
	MP_AUTO(mp_view) view = {0};
	MP_TRY(mp_view_add_profile(&view, profile, NULL));
	MP_TRY(mp_runs_add(runs, &view, NULL));
	return mp_view_finish_unspelt(&runs->view);
}

static struct mpconv_change public_change(const struct mp_diff *diff, const struct mp_change *change)
{
	struct mpconv_change told = {
		.kind = (enum mpconv_change_kind)change->kind,
		.weight_before = change->tally[MP_BEFORE].weight,
		.weight_after = change->tally[MP_AFTER].weight,
		.context_count = change->context_count,
		.live_bytes_before = change->tally[MP_BEFORE].live,
		.live_bytes_after = change->tally[MP_AFTER].live,
	};
	const struct mp_label *label = mp_example_of(diff, change).label;
	if (label) {
		told.function = label->guid;
		told.function_name = label->full.data;
	}
	return told;
}

static struct mp_error *compare(const struct mp_profile *before, const struct mp_profile *after,
								const struct mpconv_diff_options *given, change_visitor *visit, void *context)
{
	struct mpconv_diff_options options;
	MP_TRY(mp_adopt_options(&options, sizeof(options), given));
	struct mp_diff_options own = {MP_DIFF_DEFAULTS, .normalizes = options.normalizes,
								  .thresholds = mp_clang_thresholds};
	set_threshold(&own.min_share_percent, options.min_share_percent);
	set_threshold(&own.min_change_percent, options.min_change_percent);
	set_threshold(&own.max_total_growth_percent, options.max_total_growth_percent);
	if (options.min_change_percent != 0)
		own.assumed_noise_percent = 0;

	MP_AUTO(mp_runs) earlier = {0};
	MP_AUTO(mp_runs) later = {0};
	MP_AUTO(mp_diff) diff = {0};
	MP_TRY(add_run(&earlier, before));
	MP_TRY(add_run(&later, after));
	MP_AUTO(mp_log) log = {0};
	MP_TRY(mp_diff_runs(&diff, &earlier, &later, &own, &log));
	MP_EACH(change, &diff.changes) {
		struct mpconv_change told = public_change(&diff, change);
		if ((change->kind != MP_RETAINED || options.finds_retained) && !visit(context, &told))
			break;
	}
	return NULL;
}

struct mpconv_error *mpconv_diff(const struct mpconv_profile *before, const struct mpconv_profile *after,
								 const struct mpconv_diff_options *options, change_visitor *visit, void *context)
{
	return mp_publish(compare(&before->model, &after->model, options, visit, context));
}
