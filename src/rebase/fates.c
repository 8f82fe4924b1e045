#include "rebase/fates.h"

#include "base/hash.h"

const char *mp_fate_name(enum mp_fate fate)
{
	static const char *const names[MP_FATES] = {"unchanged", "moved", "renamed", "rerouted", "lost"};
	return names[fate];
}

struct mp_error *mp_enter_loss(struct mp_fates *fates, const struct mp_names *names, uint64_t guid, const char *cause,
							   struct mp_share share)
{
	uint32_t number;
	MP_TRY(mp_keys_add(&fates->loss_keys, mp_hash_pair(guid, mp_hash_bytes(cause, strlen(cause))), &number));
	if (number == fates->losses.count) {
		const struct mp_function *known = mp_names_find(names, guid);
		struct mp_lost_part part = {.cause = cause};
		if (known)
			MP_TRY(mp_names_add(&fates->names, guid, known));
		MP_TRY(mp_labels_add_unspelt(&fates->functions, &fates->names, guid, &part.function));
		MP_TRY(MP_PUSH(&fates->losses, part));
	}
	mp_add_share(&fates->losses.items[number].share, share);
	mp_add_share(&fates->shares[MP_FATE_LOST], share);
	return NULL;
}

static int by_weight(const void *first, const void *second, void *untyped)
{
	const struct mp_labels *functions = untyped;
	const struct mp_lost_part *a = first, *b = second;
	int order = MP_ORDER(b->share.weight, a->share.weight);
	order = order ? order : MP_ORDER(functions->list.items[a->function].guid, functions->list.items[b->function].guid);
	return order ? order : strcmp(a->cause, b->cause);
}

struct mp_error *mp_rank_losses(struct mp_fates *fates)
{
	MP_SORT_WITH(&fates->losses, by_weight, &fates->functions);
	return mp_spell_all_labels(&fates->functions);
}

struct mp_share mp_all_fates(const struct mp_fates *fates)
{
	struct mp_share all = {0};
	for (enum mp_fate fate = MP_FATE_UNCHANGED; fate < MP_FATES; fate++)
		mp_add_share(&all, fates->shares[fate]);
	return all;
}

void mp_fates_deinit(struct mp_fates *fates)
{
	MP_VEC_FREE(&fates->losses);
	mp_labels_deinit(&fates->functions);
	mp_names_deinit(&fates->names);
	mp_keys_deinit(&fates->loss_keys);
}
