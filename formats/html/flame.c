#include "formats/html/flame.h"

#include <inttypes.h>
#include <stdio.h>

// Together these keep a page under 10 MB.
enum {
	MOST_NODES = 20000,
	MOST_LEVELS = 200,
	MOST_NAME_BYTES = 4 << 20,
	LONGEST_BRIEF_NAME = 200,
	LONGEST_FULL_NAME = 600,
};

struct mp_error *mp_flame_add(struct mp_flame *flame, const double values[MP_FLAME_VALUES])
{
	if (values[0] == 0)
		return NULL;
	struct mp_flame_leaf leaf = {.node = MP_NO_ID, .is_cut = flame->path.count > MOST_LEVELS};
	for (size_t level = 1; level <= MP_MIN(flame->path.count, MOST_LEVELS); level++)
		MP_TRY(mp_keys_add(&flame->nodes, (uint64_t)leaf.node << 32 | flame->path.items[flame->path.count - level],
						   &leaf.node));
	memcpy(leaf.values, values, sizeof(leaf.values));
	return MP_PUSH(&flame->leaves, leaf);
}

void mp_flame_deinit(struct mp_flame *flame)
{
	MP_VEC_FREE(&flame->labels);
	MP_VEC_FREE(&flame->path);
	mp_keys_deinit(&flame->nodes);
	MP_VEC_FREE(&flame->leaves);
}

static uint32_t parent_of(const struct mp_flame *flame, uint32_t node)
{
	return (uint32_t)(flame->nodes.list.items[node] >> 32);
}

static uint32_t label_of(const struct mp_flame *flame, uint32_t node)
{
	return (uint32_t)flame->nodes.list.items[node];
}

/** A node that the page keeps. Row 0 is the root. */
struct row {
	uint32_t parent, function;
	double own[MP_FLAME_VALUES], folded[MP_FLAME_VALUES];
};

struct folding {
	const struct mp_flame *flame;
	double *widths;   // by node
	uint32_t *row_of; // by node: its own, or that of its nearest ancestor that has one
	bool *is_kept;    // by node
	mp_u32_vec order;
	struct mp_keys functions; // the labels that the rows use
	MP_VEC(struct row) rows;
};

static void folding_deinit(struct folding *folding)
{
	free(folding->widths);
	free(folding->row_of);
	free(folding->is_kept);
	MP_VEC_FREE(&folding->order);
	mp_keys_deinit(&folding->functions);
	MP_VEC_FREE(&folding->rows);
}

// A parent is as wide as its child and older, so it comes first.
static int by_falling_width(const void *untyped_a, const void *untyped_b, void *context)
{
	const double *widths = context;
	uint32_t a = *(const uint32_t *)untyped_a, b = *(const uint32_t *)untyped_b;
	return widths[a] != widths[b] ? MP_ORDER(widths[b], widths[a]) : MP_ORDER(a, b);
}

static struct mp_error *rank_nodes(struct folding *folding)
{
	const struct mp_flame *flame = folding->flame;
	size_t count = flame->nodes.list.count;
	MP_TRY(MP_ALLOCATE(&folding->widths, count));
	MP_TRY(MP_RESIZE(&folding->order, count));
	MP_EACH(leaf, &flame->leaves)
		if (leaf->node != MP_NO_ID)
			folding->widths[leaf->node] += leaf->values[0];
	for (uint32_t node = (uint32_t)count; node--;) {
		folding->order.items[node] = node;
		if (parent_of(flame, node) != MP_NO_ID)
			folding->widths[parent_of(flame, node)] += folding->widths[node];
	}
	MP_SORT_WITH(&folding->order, by_falling_width, folding->widths);
	return NULL;
}

static uint32_t row_at(const struct folding *folding, uint32_t node)
{
	return node == MP_NO_ID ? 0 : folding->row_of[node];
}

// A name that is cut ends in a hash of the whole, since what tells it from another may be in the part that goes.
void mp_json_brief_name(struct mp_json *json, const char *key, struct mp_str name)
{
	char text[LONGEST_BRIEF_NAME + sizeof("... #12345678")];
	if (name.size > LONGEST_BRIEF_NAME) {
		size_t kept = mp_str_cut(name, LONGEST_BRIEF_NAME).size;
		memcpy(text, name.data, kept);
		snprintf(text + kept, sizeof(text) - kept, "... #%08" PRIx32, (uint32_t)mp_guid(name));
		name = (struct mp_str){text, kept + strlen(text + kept)};
	}
	mp_json_str(json, key, name);
}

static void put_function(struct mp_json *json, const struct mp_label *label)
{
	mp_json_begin_array(json, NULL);
	mp_json_brief_name(json, NULL, label->brief);
	mp_json_str(json, NULL,
				mp_str_equal(label->full, label->brief) ? mp_str("") : mp_str_cut(label->full, LONGEST_FULL_NAME));
	mp_json_brief_name(json, NULL, mp_base_name(label->file));
	mp_json_u64(json, NULL, label->owner != MP_OWN_CODE);
	mp_json_end_array(json);
}

// Keeps the widest nodes while there is room for them and their names, and writes those names.
static struct mp_error *keep_widest(struct folding *folding, struct mp_json *json)
{
	const struct mp_flame *flame = folding->flame;
	const struct mp_buffer *out = json->out;
	uint64_t end_of_room = out->drained + out->size + MOST_NAME_BYTES;
	MP_TRY(MP_ALLOCATE(&folding->row_of, flame->nodes.list.count));
	MP_TRY(MP_ALLOCATE(&folding->is_kept, flame->nodes.list.count));
	MP_TRY(MP_RESIZE(&folding->rows, 1));
	mp_json_begin_array(json, "functions");
	MP_EACH(node, &folding->order) {
		if (folding->rows.count > MOST_NODES || out->drained + out->size > end_of_room)
			break;
		struct row row = {.parent = row_at(folding, parent_of(flame, *node))};
		size_t known = folding->functions.list.count;
		MP_TRY(mp_keys_add(&folding->functions, label_of(flame, *node), &row.function));
		if (row.function == known)
			put_function(json, flame->labels.items[label_of(flame, *node)]);
		folding->row_of[*node] = (uint32_t)folding->rows.count;
		folding->is_kept[*node] = true;
		MP_TRY(MP_PUSH(&folding->rows, row));
	}
	mp_json_end_array(json);
	return NULL;
}

static void fold_the_rest(struct folding *folding)
{
	const struct mp_flame *flame = folding->flame;
	for (uint32_t node = 0; node < flame->nodes.list.count; node++)
		if (!folding->is_kept[node])
			folding->row_of[node] = row_at(folding, parent_of(flame, node));
	MP_EACH(leaf, &flame->leaves) {
		struct row *row = &folding->rows.items[row_at(folding, leaf->node)];
		bool is_folded = leaf->is_cut || (leaf->node != MP_NO_ID && !folding->is_kept[leaf->node]);
		for (size_t value = 0; value < MP_FLAME_VALUES; value++)
			(is_folded ? row->folded : row->own)[value] += leaf->values[value];
	}
}

// [parent, function, values...], with no zeros at the end. What was folded has the function -1.
static void put_node(struct mp_json *json, size_t parent, int64_t function, const double values[MP_FLAME_VALUES])
{
	size_t count = MP_FLAME_VALUES;
	while (count && values[count - 1] == 0)
		count--;
	mp_json_begin_value(json, NULL);
	mp_printf(json->out, "[%zu,%" PRId64, parent, function);
	for (size_t value = 0; value < count; value++)
		mp_printf(json->out, ",%.0f", values[value]);
	mp_put_char(json->out, ']');
}

struct mp_error *mp_json_flame(struct mp_json *json, const struct mp_flame *flame)
{
	MP_AUTO(folding) folding = {.flame = flame};
	MP_TRY(rank_nodes(&folding));
	MP_TRY(keep_widest(&folding, json));
	fold_the_rest(&folding);

	const struct row *rows = folding.rows.items;
	mp_json_begin_array(json, "nodes");
	for (size_t row = 0; row < folding.rows.count; row++)
		put_node(json, rows[row].parent, rows[row].function, rows[row].own);
	for (size_t row = 0; row < folding.rows.count; row++)
		if (rows[row].folded[0] > 0)
			put_node(json, row, -1, rows[row].folded);
	mp_json_end_array(json);
	mp_json_u64(json, "foldedFrames", flame->nodes.list.count + 1 - folding.rows.count);
	return NULL;
}
