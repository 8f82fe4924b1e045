#include "base/file_tree.h"

#include "base/hash.h"

static uint64_t base_name_key(struct mp_str path)
{
	struct mp_str name = mp_base_name(path);
	return mp_hash_bytes(name.data, name.size) << 32;
}

static struct mp_error *list_file(void *context, const char *path)
{
	struct mp_file_tree *tree = context;
	mp_string_id id;
	MP_TRY(mp_strings_add(&tree->paths, mp_str(path), &id));
	return MP_PUSH(&tree->by_base_name, base_name_key(mp_str(path)) | id);
}

struct mp_error *mp_list_file_tree(struct mp_file_tree *tree, const char *directory, enum mp_file_choice choice)
{
	tree->top_length = strlen(directory) + !mp_str_ends(mp_str(directory), "/");
	MP_TRY(mp_each_file_below(directory, choice, list_file, tree));
	MP_SORT(&tree->by_base_name, mp_compare_u64);
	return NULL;
}

void mp_file_tree_deinit(struct mp_file_tree *tree)
{
	MP_VEC_FREE(&tree->by_base_name);
	mp_strings_deinit(&tree->paths);
}

static struct mp_str take_last_name(struct mp_str *path)
{
	struct mp_str name;
	do {
		name = mp_base_name(*path);
		path->size -= MP_MIN(path->size, name.size + 1);
	} while (path->size && (!name.size || mp_str_is(name, ".")));
	return mp_str_is(name, ".") ? mp_str("") : name;
}

// The number of names that both paths end in, if those are all that one of them has. Otherwise 0.
static size_t shared_ending(struct mp_str built, struct mp_str found, struct mp_str *root)
{
	for (size_t count = 0;; count++) {
		*root = built;
		struct mp_str a = take_last_name(&built), b = take_last_name(&found);
		if (!a.size || !b.size || mp_str_is(a, ".."))
			return count;
		if (!mp_str_equal(a, b))
			return 0;
	}
}

bool mp_next_namesake(const struct mp_file_tree *tree, struct mp_str sought, struct mp_namesake *found)
{
	const mp_u64_vec *keys = &tree->by_base_name;
	uint64_t key = base_name_key(sought);
	size_t at = found->next_plus_one ? found->next_plus_one - 1 : MP_COUNT_LEADING(item, keys, *item < key);
	for (found->shared = 0; !found->shared && at < keys->count && keys->items[at] >> 32 == key >> 32; at++) {
		found->path = mp_strings_get(&tree->paths, (mp_string_id)keys->items[at]);
		found->below_top = mp_str_after(found->path, MP_MIN(tree->top_length, found->path.size));
		found->shared = shared_ending(sought, found->below_top, &found->root);
	}
	found->next_plus_one = at + 1;
	return found->shared;
}
