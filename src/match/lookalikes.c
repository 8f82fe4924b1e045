#include "match/lookalikes.h"

#include "match/kinship.h"
#include "match/text_pairs.h"

// Functions are alike by the share of their phrases that they have in common. Half will do, but of no fewer than a
// dozen, since small functions are much of a kind. Those must have all in common, and more than one.
enum { PHRASE_LENGTH = 3, LEAST_PERCENT = 50, FEWEST_PHRASES = 12 };
// A phrase that more functions have tells little, and would cost much.
enum { MOST_SHARERS = 64 };

struct phrase {
	uint64_t hash;
	uint32_t function;
	uint32_t count; // of that function's phrases
};

struct offer {
	uint32_t percent;
	bool is_former; // the partner that names and calls gave it
	uint32_t function, partner;
};

struct seeker {
	struct mp_pairing *pairing;
	struct mp_builds *builds;
	mp_u32_vec doubted;
	bool doubts_lambda;
	bool *is_sure;                 // by later function: it has a partner that is wanted, and not doubted
	MP_VEC(struct phrase) phrases; // of the later functions that may be partners
	uint32_t *shared;              // by later function
	MP_VEC(struct offer) offers;
	struct mp_keys strangers; // a function and one that is called in its stead, whose texts are unrelated
};

static void seeker_deinit(struct seeker *seeker)
{
	MP_VEC_FREE(&seeker->doubted);
	free(seeker->is_sure);
	MP_VEC_FREE(&seeker->phrases);
	free(seeker->shared);
	MP_VEC_FREE(&seeker->offers);
	mp_keys_deinit(&seeker->strangers);
}

static struct mp_error *list_phrases(const struct seeker *seeker, struct mp_build *build, uint32_t function,
									 enum mp_text_kind kind, struct mp_keys *phrases)
{
	MP_AUTO(mp_text) text = {0};
	MP_TRY(mp_take_text(&text, build, function, kind, seeker->pairing));
	for (size_t end = PHRASE_LENGTH - 1; end <= text.items.count; end++) {
		size_t length = MP_MIN(end, PHRASE_LENGTH);
		MP_TRY(mp_keys_add(phrases, mp_hash_phrase(&text, end - length, length), NULL));
	}
	return NULL;
}

static bool is_lambda(const struct mp_inventory *inventory, uint32_t function)
{
	return mp_may_name_lambda(mp_inventory_name(inventory, function).name);
}

// A name is a fact, but for a lambda's. So is a text that has not changed.
static struct mp_error *doubt(struct seeker *seeker, uint32_t function)
{
	const struct mp_pairing *pairing = seeker->pairing;
	uint32_t partner = pairing->partners.items[function];
	bool is_sure = partner != MP_NO_ID;
	if (is_sure && (is_lambda(pairing->before, function) ||
					pairing->before->guids.list.items[function] != pairing->after->guids.list.items[partner])) {
		MP_AUTO(mp_text) old = {0}, new = {0};
		MP_TRY(mp_take_texts(&old, &new, seeker->builds, function, partner, pairing));
		is_sure = mp_hash_phrase(&old, 0, old.items.count) == mp_hash_phrase(&new, 0, new.items.count);
	}
	if (is_sure) {
		seeker->is_sure[partner] = true;
		return NULL;
	}
	if (partner != MP_NO_ID)
		pairing->is_taken.items[partner] = false;
	seeker->doubts_lambda |= is_lambda(pairing->before, function);
	return MP_PUSH(&seeker->doubted, function);
}

static int by_hash(const void *first, const void *second)
{
	const struct phrase *a = first, *b = second;
	return a->hash != b->hash ? MP_ORDER(a->hash, b->hash) : MP_ORDER(a->function, b->function);
}

// A lambda that never ran has no claim to its name.
static struct mp_error *index_candidates(struct seeker *seeker)
{
	const struct mp_inventory *later = seeker->pairing->after;
	for (uint32_t function = 0; function < later->functions.count; function++) {
		bool may_be_stolen = seeker->doubts_lambda && !seeker->is_sure[function] && is_lambda(later, function);
		if (!mp_has_frames(&later->functions.items[function]) ||
			(seeker->pairing->is_taken.items[function] && !may_be_stolen))
			continue;
		for (enum mp_text_kind kind = MP_SOURCE_TEXT; kind <= MP_OWN_PLACES; kind++) {
			MP_AUTO(mp_keys) phrases = {0};
			MP_TRY(list_phrases(seeker, &seeker->builds->after, function, kind, &phrases));
			MP_EACH(hash, &phrases.list)
				MP_TRY(MP_PUSH(&seeker->phrases, (struct phrase){*hash, function, (uint32_t)phrases.list.count}));
		}
	}
	MP_SORT(&seeker->phrases, by_hash);
	return MP_ALLOCATE(&seeker->shared, later->functions.count);
}

// The instances of a template have one text, so what their names have in common at both ends decides among them.
static size_t likeness_of_names(const struct mp_pairing *pairing, uint32_t function, uint32_t candidate)
{
	struct mp_str a = mp_inventory_name(pairing->before, function).name,
				  b = mp_inventory_name(pairing->after, candidate).name;
	size_t shorter = MP_MIN(a.size, b.size), head = 0, tail = 0;
	while (head < shorter && a.data[head] == b.data[head])
		head++;
	while (head + tail < shorter && a.data[a.size - 1 - tail] == b.data[b.size - 1 - tail])
		tail++;
	return head + tail;
}

// Offers the one function that is most like it, and the partner that it had.
static struct mp_error *make_offers(struct seeker *seeker, uint32_t function, enum mp_text_kind kind,
									bool *has_compared)
{
	MP_AUTO(mp_keys) own = {0};
	MP_AUTO_FREE MP_VEC(struct phrase) sharers = {0};
	MP_TRY(list_phrases(seeker, &seeker->builds->before, function, kind, &own));
	MP_EACH(hash, &own.list) {
		size_t first = MP_COUNT_LEADING(phrase, &seeker->phrases, phrase->hash < *hash);
		size_t end = MP_COUNT_LEADING(phrase, &seeker->phrases, phrase->hash <= *hash);
		for (size_t i = first; i < end && end - first <= MOST_SHARERS; i++)
			if (!seeker->shared[seeker->phrases.items[i].function]++)
				MP_TRY(MP_PUSH(&sharers, seeker->phrases.items[i]));
	}
	*has_compared = sharers.count;
	struct offer best = {0}, former = {0, true, function, seeker->pairing->partners.items[function]};
	size_t most_alike = 0;
	MP_EACH(sharer, &sharers) {
		size_t shared = seeker->shared[sharer->function], all = MP_MAX(own.list.count, sharer->count);
		uint32_t percent = (uint32_t)(100 * shared / (shared == all && all > 1 ? all : MP_MAX(all, FEWEST_PHRASES)));
		seeker->shared[sharer->function] = 0;
		if (sharer->function == former.partner)
			former.percent = percent;
		if (percent < best.percent)
			continue;
		size_t likeness = likeness_of_names(seeker->pairing, function, sharer->function);
		bool is_tied = percent == best.percent && likeness == most_alike;
		if (percent > best.percent || likeness >= most_alike) {
			best = (struct offer){percent, false, function, is_tied ? MP_NO_ID : sharer->function};
			most_alike = likeness;
		}
	}
	if (best.percent >= LEAST_PERCENT && best.partner != MP_NO_ID)
		MP_TRY(MP_PUSH(&seeker->offers, best));
	return former.partner == MP_NO_ID ? NULL : MP_PUSH(&seeker->offers, former);
}

static int by_merit(const void *first, const void *second)
{
	const struct offer *a = first, *b = second;
	int order = a->percent != b->percent ? MP_ORDER(b->percent, a->percent) : MP_ORDER(b->is_former, a->is_former);
	return order ? order : MP_ORDER(a->function, b->function);
}

static struct mp_error *accept_offers(struct seeker *seeker)
{
	struct mp_pairing *pairing = seeker->pairing;
	MP_AUTO_FREE uint32_t *owners_plus_one = NULL;
	MP_TRY(MP_ALLOCATE(&owners_plus_one, pairing->is_taken.count));
	MP_EACH(function, &seeker->doubted)
		pairing->partners.items[*function] = MP_NO_ID;
	MP_SORT(&seeker->offers, by_merit);
	MP_EACH(offer, &seeker->offers) {
		if (mp_partner_of(pairing, offer->function) || owners_plus_one[offer->partner])
			continue;
		pairing->partners.items[offer->function] = offer->partner;
		pairing->is_taken.items[offer->partner] = true;
		owners_plus_one[offer->partner] = offer->function + 1;
	}
	for (uint32_t function = 0; function < pairing->partners.count; function++) {
		uint32_t *partner = &pairing->partners.items[function];
		if (*partner != MP_NO_ID && owners_plus_one[*partner] && owners_plus_one[*partner] != function + 1)
			*partner = MP_NO_ID;
	}
	return NULL;
}

// A function that is too small to be known by its text alone is believed to be the new one that is called in its stead.
static struct mp_error *try_successor(struct seeker *seeker, const struct mp_call *was, mp_u32_vec *callers)
{
	struct mp_pairing *pairing = seeker->pairing;
	mp_position now = pairing->destinations.items[was - pairing->before->calls.items];
	const struct mp_call *is =
		now == MP_NO_POSITION ? NULL : mp_call_to(pairing, was->callee, pairing->partners.items[was->function], now);
	if (!is || !mp_is_function(is->callee) || pairing->is_taken.items[is->callee] ||
		!mp_has_frames(&pairing->after->functions.items[is->callee]))
		return NULL;
	uint64_t both = (uint64_t)was->callee << 32 | is->callee;
	if (mp_keys_find(&seeker->strangers, both) != MP_NO_ID)
		return NULL;
	MP_AUTO(mp_text_pairs) pairs = {0};
	MP_TRY(mp_take_texts(&pairs.old, &pairs.new, seeker->builds, was->callee, is->callee, pairing));
	MP_TRY(mp_pair_texts(&pairs));
	if (!mp_are_related(&pairs))
		return mp_keys_add(&seeker->strangers, both, NULL);
	pairing->partners.items[was->callee] = is->callee;
	pairing->is_taken.items[is->callee] = true;
	return MP_PUSH(callers, was->callee);
}

static struct mp_error *ask_callers(struct seeker *seeker, const struct mp_keys *wanted)
{
	struct mp_pairing *pairing = seeker->pairing;
	MP_AUTO_FREE mp_u32_vec callers = {0};
	MP_EACH(function, &wanted->list)
		if (mp_partner_of(pairing, (uint32_t)*function))
			MP_TRY(MP_PUSH(&callers, (uint32_t)*function));
	for (size_t i = 0; i < callers.count; i++) {
		uint32_t caller = callers.items[i];
		bool is_aligned = false;
		MP_EACH(call, &pairing->before->functions.items[caller].calls) {
			if (mp_keys_find(wanted, call->callee) == MP_NO_ID || mp_partner_of(pairing, call->callee))
				continue;
			if (!is_aligned)
				MP_TRY(mp_align_calls(pairing, caller));
			is_aligned = true;
			MP_TRY(try_successor(seeker, call, &callers));
		}
	}
	return NULL;
}

struct mp_error *mp_pair_lookalikes(struct mp_pairing *pairing, struct mp_builds *builds, const struct mp_keys *wanted)
{
	MP_AUTO(seeker) seeker = {pairing, builds};
	MP_TRY(MP_ALLOCATE(&seeker.is_sure, pairing->is_taken.count));
	MP_EACH(function, &wanted->list)
		MP_TRY(doubt(&seeker, (uint32_t)*function));
	if (!seeker.doubted.count)
		return NULL;
	MP_TRY(index_candidates(&seeker));
	MP_EACH(function, &seeker.doubted) {
		bool has_compared;
		MP_TRY(make_offers(&seeker, *function, MP_SOURCE_TEXT, &has_compared));
		if (!has_compared)
			MP_TRY(make_offers(&seeker, *function, MP_OWN_PLACES, &has_compared));
	}
	MP_TRY(accept_offers(&seeker));
	return ask_callers(&seeker, wanted);
}
