#include "jobs/families.h"

struct mp_error *mp_families_add(mp_families *families, const struct mp_addresses *run, const char *path)
{
	if (!run->layout)
		return NULL;
	uint64_t lifetimes = 0;
	MP_EACH(lifetime, &run->columns[MP_TOTAL_LIFETIME])
		lifetimes += *lifetime;
	return MP_PUSH(families, (struct mp_family_member){run->layout, mp_hash_pair(run->bytes_read, lifetimes), path});
}

static int by_layout_and_path(const void *left, const void *right)
{
	const struct mp_family_member *a = left, *b = right;
	return a->layout != b->layout ? MP_ORDER(a->layout, b->layout) : strcmp(a->path, b->path);
}

struct mp_error *mp_warn_of_families(mp_families *families, struct mp_log *log)
{
	const struct mp_family_member *eldest = families->items, *pair[2] = {0};
	size_t relatives = 0;
	MP_SORT(families, by_layout_and_path);
	MP_EACH(member, families) {
		eldest = member->layout == eldest->layout ? eldest : member;
		if (member->contents != eldest->contents && !relatives++) {
			pair[0] = eldest;
			pair[1] = member;
		}
	}
	if (!relatives)
		return NULL;
	return mp_warn(
		log, MP_RULE_FORKED_RUNS, MP_FILE(pair[1]->path),
		"this and %s were loaded at the same addresses, as %zu input%s in all %s with an earlier one; unless "
		"randomisation was off, they are of one family of forked processes, so what was allocated before the fork "
		"counts again, and the files cannot tell what that was; give one worker's file of each family",
		pair[0]->path, relatives, mp_plural(relatives), relatives == 1 ? "was" : "were");
}
