// Carrying a profile over to a later build.
#include "rebase/rebase.h"
#include "api/gates.h"

static struct mpconv_share public_share(struct mp_share share)
{
	return (struct mpconv_share){share.contexts, share.weight, share.cold_weight};
}

static void tell_losses(const struct mpconv_rebase_options *options, const struct mp_fates *fates)
{
	MP_EACH(loss, &fates->losses) {
		const struct mp_label *label = &fates->functions.list.items[loss->function];
		struct mpconv_lost_part told = {label->guid, label->full.data, loss->cause, public_share(loss->share)};
		if (!options->see_loss || !options->see_loss(options->listener.context, &told))
			break;
	}
}

static struct mp_error *rebase(struct mp_profile *profile, const struct mpconv_rebase_options *given,
							   struct mpconv_rebase_result *result)
{
	struct mpconv_rebase_options options;
	struct mp_thresholds thresholds;
	MP_AUTO(mp_binaries) earlier = {.debug_option = "--before-binary"}, later = {0};
	MP_AUTO(mp_fates) fates = {0};
	MP_AUTO(mp_log) log = {0};
	MP_TRY(mp_fill_result(result, &(struct mpconv_rebase_result){0}, sizeof(*result)));
	MP_TRY(mp_adopt_options(&options, sizeof(options), given));
	MP_TRY(mp_adopt_thresholds(&thresholds, options.thresholds));
	MP_TRY(mp_add_listed_binaries(&earlier, options.before_binaries, options.debug_dirs));
	MP_TRY(mp_add_listed_binaries(&later, options.binaries, options.debug_dirs));
	MP_AUTO(mp_builds) builds = {{&earlier, .sources.directory = options.before_source},
								 {&later, .sources.directory = options.source}};
	MP_TRY(mp_tell(options.listener, &log,
				   mp_rebase_profile(profile, &(struct mp_rebase){&builds, &thresholds, &fates, &log})));
	tell_losses(&options, &fates);
	struct mpconv_rebase_result whole = {
		.unchanged = public_share(fates.shares[MP_FATE_UNCHANGED]),
		.moved = public_share(fates.shares[MP_FATE_MOVED]),
		.renamed = public_share(fates.shares[MP_FATE_RENAMED]),
		.rerouted = public_share(fates.shares[MP_FATE_REROUTED]),
		.lost = public_share(fates.shares[MP_FATE_LOST]),
		.unjudged = public_share(fates.unjudged),
		.no_longer_cold = public_share(fates.demoted),
	};
	return mp_fill_result(result, &whole, sizeof(whole));
}

struct mpconv_error *mpconv_profile_rebase(struct mpconv_profile *profile, const struct mpconv_rebase_options *options,
										   struct mpconv_rebase_result *result)
{
	return mp_publish(rebase(&profile->model, options, result));
}
