#include "model/sample/order.h"

struct mp_str mp_sample_name(const struct mp_names *names, uint64_t guid)
{
	const struct mp_function *function = mp_names_find(names, guid);
	return function ? function->name : (struct mp_str){0};
}

void mp_put_sample_name(struct mp_buffer *out, const struct mp_names *names, uint64_t guid)
{
	struct mp_str name = mp_sample_name(names, guid);
	if (name.size)
		mp_put_str(out, name);
	else
		mp_put_decimal(out, guid);
}

int mp_compare_sample_names(const struct mp_names *names, uint64_t a, uint64_t b)
{
	if (a == b)
		return 0;
	int order = mp_str_compare(mp_sample_name(names, a), mp_sample_name(names, b));
	return order ? order : MP_ORDER(a, b);
}

int mp_compare_sample_contexts(const struct mp_profile *profile, mp_stack_id a, mp_stack_id b)
{
	struct mp_stack left = mp_stack_of(&profile->stacks, a), right = mp_stack_of(&profile->stacks, b);
	for (; left.depth && right.depth; left.depth--, right.depth--) {
		if (left.frames[left.depth - 1] == right.frames[right.depth - 1])
			continue;
		const struct mp_frame *x = mp_frame_of(&profile->stacks, left.frames[left.depth - 1]);
		const struct mp_frame *y = mp_frame_of(&profile->stacks, right.frames[right.depth - 1]);
		int order = mp_compare_sample_names(&profile->names, x->function, y->function);
		return order ? order : mp_compare_frames(x, y);
	}
	return MP_ORDER(left.depth, right.depth);
}

static int compare_roots(const void *left, const void *right, void *profile)
{
	const struct mp_sample_node *a = *(struct mp_sample_node *const *)left, *b = *(struct mp_sample_node *const *)right;
	if (a->total != b->total)
		return MP_ORDER(b->total, a->total);
	return mp_compare_sample_contexts(profile, a->context, b->context);
}

struct mp_error *mp_list_sample_roots(const struct mp_profile *profile, mp_sample_nodes *roots)
{
	roots->count = 0;
	MP_TRY(MP_APPEND(roots, profile->samples.roots.items, profile->samples.roots.count));
	MP_SORT_WITH(roots, compare_roots, profile);
	return NULL;
}

static int compare_by_name(const void *left, const void *right, void *names)
{
	const struct mp_sample_entry *a = left, *b = right;
	if (!mp_same_location(a->at, b->at))
		return MP_ORDER(mp_location_key(a->at), mp_location_key(b->at));
	return mp_compare_sample_names(names, a->function, b->function);
}

static int compare_by_count(const void *left, const void *right, void *names)
{
	const struct mp_sample_entry *a = left, *b = right;
	if (mp_same_location(a->at, b->at) && a->count != b->count)
		return MP_ORDER(b->count, a->count);
	return compare_by_name(a, b, names);
}

static bool has_rising_locations(const struct mp_sample_table *table)
{
	for (size_t i = 1; i < table->count; i++)
		if (mp_location_key(table->items[i - 1].at) >= mp_location_key(table->items[i].at))
			return false;
	return true;
}

static struct mp_error *list_sorted(const struct mp_names *names, const struct mp_sample_table *table,
									int (*compare)(const void *, const void *, void *), mp_sample_entries *list)
{
	MP_TRY(MP_APPEND(list, table->items, table->count));
	if (!has_rising_locations(table))
		mp_sort_with(list->items + list->count - table->count, table->count, sizeof(*list->items), compare, names);
	return NULL;
}

struct mp_error *mp_list_by_name(const struct mp_names *names, const struct mp_sample_table *table,
								 mp_sample_entries *list)
{
	return list_sorted(names, table, compare_by_name, list);
}

struct mp_error *mp_list_by_count(const struct mp_names *names, const struct mp_sample_table *table,
								  mp_sample_entries *list)
{
	return list_sorted(names, table, compare_by_count, list);
}

size_t mp_count_at_location(const mp_sample_entries *list, size_t start, struct mp_sample_location at)
{
	size_t end = start;
	while (end < list->count && mp_same_location(list->items[end].at, at))
		end++;
	return end - start;
}
