#include "jobs/size_limit.h"

#include "model/sample/order.h"

#include <inttypes.h>

struct trial {
	const struct mp_profile *profile;
	enum mp_format format;
	const struct mp_save_options *options;
	mp_sample_nodes ranked;
};

static void trial_deinit(struct trial *trial)
{
	MP_VEC_FREE(&trial->ranked);
}

// Names are shared and sections compressed, so only the writer can tell the size of the first `count` nodes.
static struct mp_error *measure(const struct trial *trial, size_t count, size_t *size)
{
	MP_AUTO(mp_buffer) file = {0};
	MP_AUTO(mp_log) unheard = {0};
	struct mp_profile part = *trial->profile;
	part.samples.roots = trial->ranked;
	part.samples.roots.count = count;
	MP_TRY(mp_save_profile(&file, &part, trial->format, trial->options, &unheard));
	*size = file.size;
	return mp_buffer_error(&file);
}

static bool ranks_below(const struct mp_sample_node *root, const void *kept)
{
	return mp_keys_find(kept, root->context) == MP_NO_ID;
}

struct mp_error *mp_fit_size_limit(struct mp_profile *profile, uint64_t limit, enum mp_format format,
								   const struct mp_save_options *options)
{
	MP_AUTO(trial) trial = {profile, format, options};
	MP_TRY(mp_list_sample_roots(profile, &trial.ranked));
	size_t all = trial.ranked.count, fitting = MP_MIN(all, 1), too_many = all + 1, size;
	MP_TRY(measure(&trial, fitting, &size));
	if (size > limit)
		return mp_refuse("--output-size-limit is %" PRIu64 ", and with its hottest function alone the profile has %zu "
						 "bytes; raise the limit%s",
						 limit, size,
						 profile->samples.symbols.list.count && format == MP_FORMAT_SAMPLE_EXTBINARY
							 ? ", or leave out the list of symbols with --drop-profile-symbol-list"
							 : "");
	// The trials grow from below, so their cost follows the limit and not the whole profile.
	while (too_many - fitting > 1) {
		size_t count = too_many > all ? MP_MIN(2 * fitting, all) : fitting + (too_many - fitting) / 2;
		MP_TRY(measure(&trial, count, &size));
		*(size <= limit ? &fitting : &too_many) = count;
	}
	MP_AUTO(mp_keys) kept = {0};
	for (size_t i = 0; i < fitting; i++)
		MP_TRY(mp_keys_add(&kept, trial.ranked.items[i]->context, NULL));
	mp_sample_detach_if(&profile->samples, ranks_below, &kept);
	return NULL;
}
