#include "formats/indexed/annex.h"

#include "base/compress.h"
#include "base/hash.h"
#include "formats/indexed/damage.h"
#include "model/heap/copies.h"

#define START_MARK "MPCANNEX"
#define END_MARK "MPCANEND"

enum { VERSION = 1, MARK_BYTES = 8, TRAILER_BYTES = 16, ZSTD_LEVEL = 3, MAX_PART_BYTES = 1 << 30 };
enum part { PART_FUNCTIONS = 1, PART_MODULES, PART_RUNS, PART_ACCOUNT, PART_LENGTHS, PARTS_END };

static bool has_trailer(struct mp_str bytes)
{
	return bytes.size >= TRAILER_BYTES && mp_str_ends(bytes, END_MARK);
}

static struct mp_str rest_of(const struct mp_cursor *cursor)
{
	return (struct mp_str){(const char *)cursor->at, mp_cursor_left(cursor)};
}

struct mp_error *mp_check_annex_checksum(const struct mp_cursor *file, struct mp_log *log, bool *has_checksum)
{
	struct mp_str bytes = rest_of(file);
	*has_checksum = has_trailer(bytes);
	if (!*has_checksum)
		return NULL;
	size_t covered = bytes.size - TRAILER_BYTES;
	if (mp_hash_bytes(bytes.data, covered) == mp_load_u64(bytes.data + covered))
		return NULL;
	return mp_report_damage(log, MP_RULE_CHECKSUM, MP_BYTE(file->path, covered),
							"the checksum does not match the contents");
}

static struct mp_str take_text(struct mp_cursor *cursor)
{
	return mp_take_str(cursor, mp_take_uleb128(cursor));
}

static struct mp_error *read_entry(struct mp_profile *profile, uint32_t type, struct mp_cursor *entries)
{
	struct mp_names *names = &profile->names;
	if (type == PART_RUNS)
		return mp_add_exactly(&profile->account.runs, mp_take_uleb128(entries), 1);
	if (type == PART_LENGTHS) {
		MP_TRY(mp_add_exactly(&profile->account.timed_runs, mp_take_uleb128(entries), 1));
		return mp_add_exactly(&profile->account.milliseconds, mp_take_uleb128(entries), 1);
	}
	if (type == PART_ACCOUNT) {
		struct mp_tally entry = {0};
		entry.name = take_text(entries);
		entry.detail = take_text(entries);
		entry.weight = mp_take_uleb128(entries);
		return mp_add_tally(&profile->account.entries, entry);
	}
	if (type == PART_MODULES) {
		struct mp_module module;
		module.name = take_text(entries);
		module.build_id = take_text(entries);
		return mp_names_add_module(names, module);
	}
	struct mp_function function;
	uint64_t guid = mp_take_u64(entries);
	function.name = take_text(entries);
	function.module = take_text(entries);
	function.file = take_text(entries);
	function.line = (uint32_t)mp_take_uleb128(entries);
	return mp_names_add(names, guid, &function);
}

static struct mp_error *read_part(struct mp_profile *profile, uint32_t type, struct mp_cursor *part)
{
	MP_AUTO(mp_buffer) plain = {0};
	struct mp_place place = mp_cursor_place(part);
	uint64_t plain_size = mp_take_u64(part);
	MP_TRY(mp_cursor_error(part));
	if (plain_size > MAX_PART_BYTES)
		return mp_damaged(place, "a part of the annex declares more than the limit of %d bytes", MAX_PART_BYTES);
	MP_TRY(mp_error_locate(mp_inflate(&plain, MP_ZSTD, rest_of(part), plain_size), place));

	struct mp_cursor entries = mp_cursor_over(plain.data, plain.size, NULL);
	while (mp_cursor_left(&entries))
		MP_TRY(read_entry(profile, type, &entries));
	return mp_cursor_ok(&entries) ? NULL : mp_damaged(place, "a part of the annex ends inside an entry");
}

static struct mp_error *read_parts(struct mp_profile *profile, struct mp_cursor *parts, struct mp_log *log)
{
	struct mp_place place = mp_cursor_place(parts);
	uint32_t version = mp_take_u32(parts);
	bool has_runs = false;
	profile->has_unknown_annex = version > VERSION;
	if (version > VERSION)
		return mp_warn(log, MP_RULE_NEWER_ANNEX, place,
					   "the annex has version %u, and the newest that this mpconv knows is %d, so its names are not "
					   "read; upgrade mpconv",
					   version, VERSION);
	while (mp_cursor_left(parts)) {
		place = mp_cursor_place(parts);
		uint32_t type = mp_take_u32(parts);
		struct mp_cursor part = mp_take_part(parts, mp_take_u64(parts));
		has_runs |= type == PART_RUNS;
		if (type >= PART_FUNCTIONS && type < PARTS_END) {
			MP_TRY(read_part(profile, type, &part));
		} else if (mp_cursor_ok(parts)) {
			profile->has_unknown_annex = true;
			MP_TRY(mp_note(log, MP_RULE_NEWER_ANNEX, place,
						   "passed over part %u of the annex, which a newer mpconv wrote", type));
		}
	}
	MP_TRY(mp_cursor_error(parts));
	MP_TRY(mp_rank_tallies(&profile->account.entries));
	if (has_runs || !profile->heap.records.count)
		return NULL;
	// The releases that wrote no number of runs are also the ones that added a site's copies up.
	return mp_part_summed_copies(&profile->heap, &profile->stacks);
}

struct mp_error *mp_read_annex(struct mp_profile *profile, struct mp_cursor *file, struct mp_log *log)
{
	struct mp_str rest = rest_of(file);
	struct mp_place place = mp_cursor_place(file);
	if (!rest.size)
		return NULL;
	bool has_start = memcmp(rest.data, START_MARK, MP_MIN(rest.size, MARK_BYTES)) == 0, has_end = has_trailer(rest);
	if (!has_start && !has_end)
		return mp_cursor_check_end(file, log);
	if (!has_start || !has_end || rest.size < MARK_BYTES + TRAILER_BYTES)
		return mp_report_damage(log, MP_RULE_ANNEX, place, "the annex has lost its %s", has_start ? "end" : "start");
	mp_take_bytes(file, MARK_BYTES);
	struct mp_cursor parts = mp_take_part(file, rest.size - MARK_BYTES - TRAILER_BYTES);
	return mp_tolerate(log, MP_RULE_ANNEX, read_parts(profile, &parts, log));
}

static void put_text(struct mp_buffer *out, struct mp_str text)
{
	mp_put_uleb128(out, text.size);
	mp_put_str(out, text);
}

static void mark_used(const struct mp_names *names, uint64_t guid, bool *is_used)
{
	uint32_t id = mp_keys_find(&names->guids, guid);
	if (id != MP_NO_ID)
		is_used[id] = true;
}

// By name, because neighbours then share most of their bytes.
static int compare_functions(const void *left, const void *right, void *context)
{
	const struct mp_names *names = context;
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
	int order = mp_str_compare(names->functions.items[a].name, names->functions.items[b].name);
	return order ? order : MP_ORDER(names->guids.list.items[a], names->guids.list.items[b]);
}

// Only the functions that the records mention, so that the bytes do not depend on what else was looked up.
static struct mp_error *list_functions(const struct mp_profile *profile, const struct mp_stack_usage *usage,
									   mp_u32_vec *ids)
{
	const struct mp_names *names = &profile->names;
	MP_AUTO_FREE bool *is_used = NULL;
	if (!names->functions.count)
		return NULL;
	MP_TRY(MP_ALLOCATE(&is_used, names->functions.count));
	MP_EACH(frame, &usage->frames)
		mark_used(names, mp_frame_of(&profile->stacks, *frame)->function, is_used);
	MP_EACH(record, &profile->heap.records)
		mark_used(names, record->function, is_used);
	MP_EACH(callee, &profile->heap.callees)
		mark_used(names, *callee, is_used);
	for (uint32_t id = 0; id < names->functions.count; id++)
		if (is_used[id])
			MP_TRY(MP_PUSH(ids, id));
	MP_SORT_WITH(ids, compare_functions, names);
	return NULL;
}

static struct mp_error *put_functions(struct mp_buffer *out, const struct mp_profile *profile,
									  const struct mp_stack_usage *usage)
{
	MP_AUTO_FREE mp_u32_vec ids = {0};
	MP_TRY(list_functions(profile, usage, &ids));
	MP_EACH(id, &ids) {
		const struct mp_function *function = &profile->names.functions.items[*id];
		mp_put_u64(out, profile->names.guids.list.items[*id]);
		put_text(out, function->name);
		put_text(out, function->module);
		put_text(out, function->file);
		mp_put_uleb128(out, function->line);
	}
	return mp_buffer_error(out);
}

static int compare_modules(const void *left, const void *right)
{
	const struct mp_module *a = left, *b = right;
	int order = mp_str_compare(a->name, b->name);
	return order ? order : mp_str_compare(a->build_id, b->build_id);
}

static struct mp_error *put_modules(struct mp_buffer *out, const struct mp_profile *profile)
{
	MP_AUTO_FREE MP_VEC(struct mp_module) modules = {0};
	MP_TRY(MP_APPEND(&modules, profile->names.modules.items, profile->names.modules.count));
	MP_SORT(&modules, compare_modules);
	MP_EACH(module, &modules) {
		put_text(out, module->name);
		put_text(out, module->build_id);
	}
	return mp_buffer_error(out);
}

static struct mp_error *put_runs(struct mp_buffer *out, const struct mp_profile *profile)
{
	mp_put_uleb128(out, mp_profile_runs(profile));
	return mp_buffer_error(out);
}

static struct mp_error *put_account(struct mp_buffer *out, const struct mp_profile *profile)
{
	MP_AUTO(mp_tallies) ranked = {0};
	MP_TRY(mp_add_tallies(&ranked, &profile->account.entries, 1));
	MP_TRY(mp_rank_tallies(&ranked));
	MP_EACH(entry, &ranked.list) {
		put_text(out, entry->name);
		put_text(out, entry->detail);
		mp_put_uleb128(out, entry->weight);
	}
	return mp_buffer_error(out);
}

static struct mp_error *put_lengths(struct mp_buffer *out, const struct mp_profile *profile)
{
	if (profile->account.timed_runs) {
		mp_put_uleb128(out, profile->account.timed_runs);
		mp_put_uleb128(out, profile->account.milliseconds);
	}
	return mp_buffer_error(out);
}

static struct mp_error *put_contents(struct mp_buffer *out, const struct mp_profile *profile,
									 const struct mp_stack_usage *usage, enum part type)
{
	switch (type) {
	case PART_FUNCTIONS:
		return put_functions(out, profile, usage);
	case PART_MODULES:
		return put_modules(out, profile);
	case PART_RUNS:
		return put_runs(out, profile);
	case PART_ACCOUNT:
		return put_account(out, profile);
	case PART_LENGTHS:
		return put_lengths(out, profile);
	case PARTS_END:
		break;
	}
	return NULL;
}

static struct mp_error *put_part(struct mp_buffer *annex, const struct mp_profile *profile,
								 const struct mp_stack_usage *usage, enum part type)
{
	MP_AUTO(mp_buffer) plain = {0};
	MP_TRY(put_contents(&plain, profile, usage, type));
	if (!plain.size)
		return NULL;
	if (plain.size > MAX_PART_BYTES)
		return mp_fail_as(MP_OVER_LIMIT, MP_NOWHERE, "the names take more than the limit of %d bytes; use --plain",
						  MAX_PART_BYTES);
	mp_put_u32(annex, type);
	size_t size_offset = annex->size;
	mp_put_u64(annex, 0);
	mp_put_u64(annex, plain.size);
	MP_TRY(mp_deflate(annex, MP_ZSTD, ZSTD_LEVEL, mp_buffer_str(&plain)));
	mp_patch_u64(annex, size_offset, annex->size - size_offset - 8);
	return NULL;
}

struct mp_error *mp_make_annex(struct mp_buffer *annex, const struct mp_profile *profile,
							   const struct mp_stack_usage *usage)
{
	// Nothing says whether such a part would still be true of the new file, or how it adds up.
	if (profile->has_unknown_annex)
		return mp_fail_as(MP_UNSUPPORTED, MP_FILE(profile->origin.path),
						  "a newer mpconv put more into the annex than this one could write back; upgrade mpconv, or "
						  "leave the whole annex out with --plain");
	mp_put_text(annex, START_MARK);
	mp_put_u32(annex, VERSION);
	for (enum part type = PART_FUNCTIONS; type < PARTS_END; type++)
		MP_TRY(put_part(annex, profile, usage, type));
	return mp_buffer_error(annex);
}

struct mp_error *mp_append_annex(struct mp_buffer *file, struct mp_str annex)
{
	mp_put_str(file, annex);
	mp_put_u64(file, mp_hash_bytes(file->data, file->size));
	mp_put_text(file, END_MARK);
	return mp_buffer_error(file);
}
