#include "formats/gcov/look_ups.h"

#include "formats/gcov/layout.h"
#include "model/sample/counts.h"
#include "model/sample/order.h"

struct arranger {
	struct mp_profile *arranged;
	const struct mp_names *names; // of the original
	uint64_t release;
};

// Before 16, GCC cuts every name at its first dot, so step.isra.0 and step.cold are both step. Later ones add up the
// copies themselves.
static struct mp_error *find_key(const struct arranger *arranger, uint64_t function, uint64_t *key)
{
	struct mp_str name = mp_sample_name(arranger->names, function), stem = mp_str_before(name, ".");
	if (!name.size)
		return mp_fail_as(MP_MISMATCH, MP_NOWHERE,
						  "the profile has MD5 hashes in place of names, and GCC looks functions up by name; make it "
						  "again without --use-md5");
	if (memchr(name.data, '\0', name.size))
		return mp_fail(MP_NOWHERE, "the name '%.*s' has a zero byte, where GCC would end it; write extbinary instead",
					   MP_SHOW(name));
	return mp_sample_guid(&arranger->arranged->names,
						  stem.size && arranger->release < MP_FIRST_GCC_WITH_SUMMARY ? stem : name, key);
}

static struct mp_error *check_location(const struct arranger *arranger, const struct mp_sample_node *node,
									   struct mp_sample_location at)
{
	if (at.offset <= MP_GCOV_LOCATION_MASK && at.discriminator <= MP_GCOV_LOCATION_MASK)
		return NULL;
	return mp_fail_as(MP_OVER_LIMIT, MP_NOWHERE,
					  "%.*s has the location %u.%u, and GCC's format holds offsets and discriminators up to %d; make "
					  "the profile from a build by GCC, with 'mpconv profgen --to gcov'",
					  MP_SHOW(mp_sample_name(arranger->names, node->function)), at.offset, at.discriminator,
					  MP_GCOV_LOCATION_MASK);
}

static struct mp_error *add_node(const struct arranger *arranger, struct mp_sample_node *into,
								 const struct mp_sample_node *from)
{
	struct mp_samples *samples = &arranger->arranged->samples;
	uint64_t key;
	MP_EACH(record, &from->records) {
		MP_TRY(check_location(arranger, from, record->at));
		MP_TRY(mp_sample_add_count(samples, into, record->at, record->count));
	}
	MP_EACH(target, &from->targets) {
		if (arranger->release < MP_FIRST_GCC_WITH_TARGETS)
			break;
		MP_TRY(find_key(arranger, target->function, &key));
		MP_TRY(mp_sample_add_target(samples, into, target->at, key, target->count));
	}
	MP_EACH(site, &from->inlinees) {
		struct mp_sample_location at = site->at;
		struct mp_sample_node *inlinee = into;
		MP_TRY(check_location(arranger, from, at));
		MP_TRY(find_key(arranger, site->function, &key));
		if (arranger->release < MP_FIRST_GCC_WITH_DISCRIMINATORS)
			at.discriminator = 0;
		// A part that GCC split off a function and inlined again shows as the function inlined at its own first line.
		// The profile is read before any splitting.
		if (key != into->function || at.offset)
			MP_TRY(mp_sample_inlinee(samples, into, at, key, &inlinee));
		MP_TRY(add_node(arranger, inlinee, site->inlinee));
	}
	return NULL;
}

struct mp_error *mp_arrange_for_gcc(struct mp_profile *arranged, const struct mp_profile *profile, uint64_t release)
{
	struct arranger arranger = {arranged, &profile->names, release};
	MP_EACH(root, &profile->samples.roots) {
		uint64_t key;
		struct mp_sample_node *node;
		MP_TRY(find_key(&arranger, (*root)->function, &key));
		MP_TRY(mp_sample_function(arranged, key, &node));
		MP_TRY(mp_add_samples(&node->head, (*root)->head));
		MP_TRY(add_node(&arranger, node, *root));
	}
	MP_EACH(root, &arranged->samples.roots)
		mp_sample_recompute_total(*root);
	return NULL;
}
