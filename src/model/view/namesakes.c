#include "model/view/namesakes.h"

#include "base/demangle.h"
#include "base/hash.h"

// What namesakes can differ in. The later ones change more often from build to build.
enum trait { MODULE, FILE_NAME, FOLDER, LINE, TRAIT_COUNT };

// The linker makes one function of all that have such a name, wherever they are declared. The name of a static one has
// an L before the length of its last part.
static bool is_linked_by_name(struct mp_str name)
{
	for (size_t i = 1; i < name.size; i++)
		if (name.data[i - 1] == 'L' && mp_is_digit(name.data[i]))
			return false;
	return mp_is_mangled(name) && !mp_str_find(name, "_GLOBAL__N");
}

// Only the last folder counts, since the way there differs with the place of the build.
static struct mp_str folder_of(struct mp_str file)
{
	file.size -= MP_MIN(file.size, mp_base_name(file).size + 1);
	struct mp_str folder = mp_base_name(file);
	return mp_str_is(folder, ".") || mp_str_is(folder, "..") ? mp_str("") : folder;
}

static uint64_t trait_of(const struct mp_label *label, enum trait trait)
{
	if (trait != MODULE && is_linked_by_name(label->symbol))
		return 0;
	struct mp_str text = trait == MODULE   ? label->module
						 : trait == FOLDER ? folder_of(label->file)
										   : mp_base_name(label->file);
	return trait == LINE ? label->line : mp_hash_bytes(text.data, text.size);
}

uint64_t mp_namesake_key(const struct mp_function *function)
{
	struct mp_label label = {
		.symbol = function->name, .module = function->module, .file = function->file, .line = function->line};
	uint64_t key = mp_hash_bytes(label.symbol.data, label.symbol.size);
	for (enum trait trait = 0; trait < TRAIT_COUNT; trait++)
		key = mp_hash_pair(key, trait_of(&label, trait));
	return key;
}

// Adds the GUIDs that stand for functions which differ in the trait. `guids` is beside the labels.
static struct mp_error *find_shared(const struct mp_labels *labels, const uint64_t *guids, enum trait trait,
									struct mp_keys *shared)
{
	MP_AUTO(mp_keys) seen = {0};
	MP_AUTO_FREE mp_u64_vec first_traits = {0}; // beside `seen`
	for (size_t i = 0; i < labels->list.count; i++) {
		uint64_t own = trait_of(&labels->list.items[i], trait);
		uint32_t number;
		MP_TRY(mp_keys_add(&seen, guids[i], &number));
		if (number == first_traits.count)
			MP_TRY(MP_PUSH(&first_traits, own));
		else if (first_traits.items[number] != own)
			MP_TRY(mp_keys_add(shared, guids[i], NULL));
	}
	return NULL;
}

static struct mp_error *part_by(const struct mp_labels *const *lists, size_t count, enum trait trait, uint64_t *guids)
{
	MP_AUTO(mp_keys) shared = {0};
	for (size_t list = 0, first = 0; list < count; first += lists[list++]->list.count)
		MP_TRY(find_shared(lists[list], guids + first, trait, &shared));
	for (size_t list = 0; list < count; list++) {
		MP_EACH(label, &lists[list]->list) {
			if (mp_keys_find(&shared, *guids) != MP_NO_ID)
				*guids = mp_hash_pair(*guids, trait_of(label, trait));
			guids++;
		}
	}
	return NULL;
}

struct mp_error *mp_list_namesake_guids(const struct mp_labels *const *lists, size_t count, mp_u64_vec *guids)
{
	for (size_t list = 0; list < count; list++)
		MP_EACH(label, &lists[list]->list)
			MP_TRY(MP_PUSH(guids, mp_guid(label->symbol)));
	for (enum trait trait = 0; trait < TRAIT_COUNT && guids->count; trait++)
		MP_TRY(part_by(lists, count, trait, guids->items));
	return NULL;
}

struct mp_error *mp_settle_namesakes(struct mp_labels *labels)
{
	MP_AUTO_FREE mp_u64_vec guids = {0};
	MP_TRY(mp_list_namesake_guids(&(const struct mp_labels *){labels}, 1, &guids));
	for (size_t i = 0; i < guids.count; i++)
		labels->list.items[i].guid = guids.items[i];
	return NULL;
}
