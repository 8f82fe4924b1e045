#include "match/probe_pairs.h"

#include "match/kinship.h"
#include "model/sample/discriminator.h"
#include "model/sample/nodes.h"

// Many functions share a checksum, so it needs a caller's word, unless it stands for so many edges between blocks.
enum { FEWEST_TELLING_EDGES = 5 };
// Stands for the index of a call in a function whose probes have been numbered anew.
enum { ANY_PROBE = 0 };

// A function that may be a partner, or one that wants one, under what is known of it.
struct entry {
	uint64_t key;
	uint32_t function;
};

typedef MP_VEC(struct entry) entry_list;

struct call {
	uint32_t caller, probe, callee;
};

struct matcher {
	struct mp_pairing *pairing;
	entry_list candidates;
	MP_VEC(struct call) calls; // in the profile, of functions without a partner
	mp_u32_vec unasked;        // functions with a partner, whose calls are yet to be followed
	mp_u32_vec doubted;        // lambdas that were parted from their namesakes
};

static void matcher_deinit(struct matcher *matcher)
{
	MP_VEC_FREE(&matcher->candidates);
	MP_VEC_FREE(&matcher->calls);
	MP_VEC_FREE(&matcher->unasked);
	MP_VEC_FREE(&matcher->doubted);
}

static uint64_t key_of(uint32_t caller, uint32_t probe, uint64_t checksum)
{
	return mp_hash_pair((uint64_t)caller << 32 | probe, checksum);
}

// LLVM puts the size of its list of edges, at four bytes each, above a CRC of that list.
static unsigned count_edges(uint64_t checksum)
{
	return (uint16_t)(checksum >> 32) / 4;
}

static int by_key(const void *first, const void *second)
{
	const struct entry *a = first, *b = second;
	return a->key != b->key ? MP_ORDER(a->key, b->key) : MP_ORDER(a->function, b->function);
}

// MP_NO_ID if there is none, or more than one.
static uint32_t only_one(const entry_list *entries, uint64_t key)
{
	size_t first = MP_COUNT_LEADING(entry, entries, entry->key < key);
	size_t end = MP_COUNT_LEADING(entry, entries, entry->key <= key);
	return first < end && entries->items[first].function == entries->items[end - 1].function
			   ? entries->items[first].function
			   : MP_NO_ID;
}

// A lambda's number passes to another when one is added or removed above it.
static struct mp_error *doubt_lambdas(struct matcher *matcher)
{
	struct mp_pairing *pairing = matcher->pairing;
	for (uint32_t function = 0; function < pairing->partners.count; function++) {
		uint32_t *partner = &pairing->partners.items[function];
		uint64_t checksum = pairing->before->functions.items[function].checksum;
		if (*partner == MP_NO_ID || !checksum || checksum == pairing->after->functions.items[*partner].checksum ||
			!mp_may_name_lambda(mp_inventory_name(pairing->after, *partner).name))
			continue;
		MP_TRY(MP_PUSH(&matcher->doubted, function));
		pairing->is_taken.items[*partner] = false;
		*partner = MP_NO_ID;
	}
	return NULL;
}

// What nobody has claimed is the same lambda, with another checksum.
static void restore_lambdas(struct matcher *matcher)
{
	struct mp_pairing *pairing = matcher->pairing;
	MP_EACH(function, &matcher->doubted) {
		uint32_t namesake = mp_keys_find(&pairing->after->guids, pairing->before->guids.list.items[*function]);
		if (mp_partner_of(pairing, *function) || namesake == MP_NO_ID || pairing->is_taken.items[namesake])
			continue;
		pairing->partners.items[*function] = namesake;
		pairing->is_taken.items[namesake] = true;
	}
}

// A function that the profiled build had too is no new name for another, unless it is a lambda.
static struct mp_error *list_candidates(struct matcher *matcher, const struct mp_profile *profile,
										const struct mp_inventory *earlier)
{
	const struct mp_inventory *later = matcher->pairing->after;
	MP_AUTO_FREE bool *is_new = NULL;
	MP_TRY(MP_ALLOCATE(&is_new, later->functions.count));
	for (uint32_t i = 0; i < later->functions.count; i++) {
		struct mp_str name = mp_inventory_name(later, i).name;
		bool was_there = mp_keys_find(&earlier->guids, later->guids.list.items[i]) != MP_NO_ID ||
						 mp_strings_find(&profile->samples.symbols, name) != MP_NO_ID;
		is_new[i] = later->functions.items[i].has_probes && !matcher->pairing->is_taken.items[i] &&
					(!was_there || mp_may_name_lambda(name));
		if (is_new[i])
			MP_TRY(MP_PUSH(&matcher->candidates,
						   (struct entry){key_of(MP_NO_ID, ANY_PROBE, later->functions.items[i].checksum), i}));
	}
	MP_EACH(place, &later->places) {
		if (!place->is_call || !mp_is_function(place->callee) || !is_new[place->callee])
			continue;
		uint32_t probes[] = {ANY_PROBE, mp_discriminator_probe_index(place->discriminator)};
		for (size_t i = 0; i < MP_COUNT(probes); i++) {
			uint64_t key = key_of(place->function, probes[i], later->functions.items[place->callee].checksum);
			MP_TRY(MP_PUSH(&matcher->candidates, (struct entry){key, place->callee}));
		}
	}
	MP_SORT(&matcher->candidates, by_key);
	return NULL;
}

static struct mp_error *note_call(struct matcher *matcher, uint64_t caller, uint32_t probe, uint64_t callee)
{
	const struct mp_keys *guids = &matcher->pairing->before->guids;
	struct call call = {mp_keys_find(guids, caller), probe, mp_keys_find(guids, callee)};
	bool is_open = call.caller != MP_NO_ID && call.callee != MP_NO_ID && !mp_partner_of(matcher->pairing, call.callee);
	return is_open ? MP_PUSH(&matcher->calls, call) : NULL;
}

static int by_caller(const void *first, const void *second)
{
	const struct call *a = first, *b = second;
	int order = a->caller != b->caller ? MP_ORDER(a->caller, b->caller) : MP_ORDER(a->probe, b->probe);
	return order ? order : MP_ORDER(a->callee, b->callee);
}

static struct mp_error *list_calls(struct matcher *matcher, const struct mp_profile *profile)
{
	MP_AUTO_FREE mp_sample_nodes nodes = {0};
	MP_TRY(mp_list_sample_nodes(&profile->samples, &nodes));
	MP_EACH(node, &nodes) {
		MP_EACH(call, &(*node)->targets)
			MP_TRY(note_call(matcher, (*node)->function, call->at.offset, call->function));
		MP_EACH(call, &(*node)->inlinees)
			MP_TRY(note_call(matcher, (*node)->function, call->at.offset, call->function));
		struct mp_stack path = (*node)->depth ? (struct mp_stack){0} : mp_stack_of(&profile->stacks, (*node)->context);
		for (size_t level = 1; level < path.depth; level++) {
			const struct mp_frame *caller = mp_frame_of(&profile->stacks, path.frames[level]);
			MP_TRY(note_call(matcher, caller->function, caller->line_offset,
							 mp_frame_of(&profile->stacks, path.frames[level - 1])->function));
		}
	}
	MP_SORT(&matcher->calls, by_caller);
	return NULL;
}

static struct mp_error *try_key(struct matcher *matcher, uint32_t function, uint64_t key)
{
	struct mp_pairing *pairing = matcher->pairing;
	uint32_t partner = only_one(&matcher->candidates, key);
	if (partner == MP_NO_ID || mp_partner_of(pairing, function) || pairing->is_taken.items[partner])
		return NULL;
	pairing->partners.items[function] = partner;
	pairing->is_taken.items[partner] = true;
	return MP_PUSH(&matcher->unasked, function);
}

static struct mp_error *ask_callers(struct matcher *matcher)
{
	const struct mp_pairing *pairing = matcher->pairing;
	const struct mp_inventory_function *functions = pairing->before->functions.items;
	while (matcher->unasked.count) {
		uint32_t caller = matcher->unasked.items[--matcher->unasked.count];
		bool has_same_probes = functions[caller].checksum == mp_partner_of(pairing, caller)->checksum;
		for (size_t i = MP_COUNT_LEADING(call, &matcher->calls, call->caller < caller);
			 i < matcher->calls.count && matcher->calls.items[i].caller == caller; i++) {
			const struct call *call = &matcher->calls.items[i];
			MP_TRY(try_key(matcher, call->callee,
						   key_of(pairing->partners.items[caller], has_same_probes ? call->probe : ANY_PROBE,
								  functions[call->callee].checksum)));
		}
	}
	return NULL;
}

struct mp_error *mp_pair_by_checksums(struct mp_pairing *pairing, const struct mp_profile *profile,
									  const struct mp_inventory *earlier)
{
	const struct mp_inventory_function *functions = pairing->before->functions.items;
	MP_AUTO(matcher) matcher = {pairing};
	MP_AUTO_FREE entry_list seekers = {0};
	MP_TRY(doubt_lambdas(&matcher));
	MP_TRY(list_candidates(&matcher, profile, earlier));
	MP_TRY(list_calls(&matcher, profile));
	for (uint32_t function = 0; function < pairing->partners.count; function++)
		if (mp_partner_of(pairing, function))
			MP_TRY(MP_PUSH(&matcher.unasked, function));
	MP_TRY(ask_callers(&matcher));

	for (uint32_t function = 0; function < pairing->partners.count; function++)
		if (!mp_partner_of(pairing, function) && count_edges(functions[function].checksum) >= FEWEST_TELLING_EDGES)
			MP_TRY(
				MP_PUSH(&seekers, (struct entry){key_of(MP_NO_ID, ANY_PROBE, functions[function].checksum), function}));
	MP_SORT(&seekers, by_key);
	MP_EACH(seeker, &seekers)
		if (only_one(&seekers, seeker->key) != MP_NO_ID)
			MP_TRY(try_key(&matcher, seeker->function, seeker->key));
	MP_TRY(ask_callers(&matcher));
	restore_lambdas(&matcher);
	return NULL;
}
