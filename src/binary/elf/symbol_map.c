#include "binary/elf/symbol_map.h"

#include "base/demangle.h"
#include "base/hash.h"
#include "base/index.h"

// Of the names for one address, the likeliest to be the function's own comes first.
static int compare_symbols(const void *first, const void *second)
{
	const struct mp_symbol *a = first, *b = second;
	if (a->address != b->address)
		return MP_ORDER(a->address, b->address);
	if (!a->size != !b->size)
		return a->size ? -1 : 1;
	if (a->is_weak != b->is_weak)
		return a->is_weak ? 1 : -1;
	if (a->is_global != b->is_global)
		return a->is_global ? -1 : 1;
	int order = MP_ORDER(strspn(a->name, "_"), strspn(b->name, "_"));
	if (!order)
		order = MP_ORDER(strlen(b->name), strlen(a->name));
	return order ? order : strcmp(a->name, b->name);
}

static struct mp_error *add_spans(struct mp_symbol_map *map, const struct mp_image *image)
{
	for (uint32_t i = 0; i < map->list.count; i++) {
		const struct mp_symbol *symbol = &map->list.items[i];
		const struct mp_section *section = &image->sections.items[symbol->section];
		// On AArch64, names with a dollar sign only mark where code and data begin.
		if (!section->is_code || !symbol->name[0] || symbol->name[0] == '$')
			continue;
		struct mp_span *last = map->spans.count ? &map->spans.items[map->spans.count - 1] : NULL;
		if (last && last->start == symbol->address)
			continue;
		// A symbol without a size, as assembly code often has, reaches to the next one.
		if (last && !map->list.items[last->owner].size)
			last->end = MP_MIN(last->end, symbol->address);
		uint64_t end =
			symbol->size ? mp_saturating_add(symbol->address, symbol->size) : section->address + section->size;
		if (symbol->address < end)
			MP_TRY(MP_PUSH(&map->spans, (struct mp_span){symbol->address, end, i}));
	}
	return mp_flatten_spans(&map->spans, MP_LOWEST_OWNER_WINS);
}

// A file is of use only to tell functions of one name apart.
static struct mp_error *keep_files_of_namesakes(struct mp_symbol_map *map)
{
	MP_AUTO(mp_keys) seen = {0}, repeated = {0};
	MP_EACH(symbol, &map->list) {
		uint64_t name = mp_hash_bytes(symbol->name, strlen(symbol->name));
		if (symbol->is_function)
			MP_TRY(mp_keys_add(mp_keys_find(&seen, name) == MP_NO_ID ? &seen : &repeated, name, NULL));
	}
	MP_EACH(symbol, &map->list)
		if (symbol->file && mp_keys_find(&repeated, mp_hash_bytes(symbol->name, strlen(symbol->name))) == MP_NO_ID)
			symbol->file = NULL;
	return NULL;
}

struct mp_error *mp_symbol_map_init(struct mp_symbol_map *map, const struct mp_image *image,
									const struct mp_image *debug_image)
{
	const struct mp_image *source = debug_image && !mp_image_section(image, ".symtab") ? debug_image : image;
	MP_TRY(mp_image_symbols(source, MP_SYMTAB, &map->list));
	if (!map->list.count) {
		source = image;
		MP_TRY(mp_image_symbols(source, MP_DYNSYM, &map->list));
	}
	MP_SORT(&map->list, compare_symbols);
	MP_TRY(keep_files_of_namesakes(map));
	return add_spans(map, source);
}

struct mp_symbol mp_symbol_at(const struct mp_symbol_map *map, uint64_t address)
{
	uint64_t end = UINT64_MAX;
	uint32_t symbol = mp_span_owner(&map->spans, address, &end);
	return symbol == MP_NO_ID ? (struct mp_symbol){""} : map->list.items[symbol];
}

struct mp_str mp_mangled_function_of(const struct mp_symbol *symbol)
{
	struct mp_str name = mp_str(symbol->name);
	// The suffix that makes a static function unique is part of its name, and Rust spells "::" as "..".
	size_t end = 0;
	while (mp_is_mangled(name) && end < name.size) {
		struct mp_str rest = mp_str_after(name, end);
		if (mp_str_starts(rest, ".__uniq."))
			end += strlen(".__uniq.");
		else if (mp_str_starts(rest, ".."))
			end += strlen("..");
		else if (rest.data[0] != '.')
			end++;
		else
			break;
	}
	return (struct mp_str){name.data, end};
}

void mp_symbol_map_deinit(struct mp_symbol_map *map)
{
	MP_VEC_FREE(&map->list);
	MP_VEC_FREE(&map->spans);
}
