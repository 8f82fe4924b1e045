#include "edit/rename.h"

#include "base/units.h"
#include "model/sample/order.h"
#include "model/sample/relabel.h"

struct renamer {
	const struct mp_renaming *renaming;
	bool *is_used; // beside its old names
};

static uint64_t new_guid(void *context, uint64_t function)
{
	const struct renamer *renamer = context;
	uint32_t number = mp_keys_find(&renamer->renaming->old, function);
	if (number == MP_NO_ID)
		return function;
	renamer->is_used[number] = true;
	return renamer->renaming->new.items[number];
}

// A function that was known only by its hash stays so, since a file cannot have both names and hashes.
static struct mp_error *add_new_names(struct mp_profile *profile, const struct mp_renaming *renaming)
{
	MP_AUTO_FREE MP_VEC(struct mp_str) names = {0};
	for (size_t i = 0; i < renaming->new.count; i++) {
		struct mp_str name = mp_sample_name(&renaming->names, renaming->new.items[i]);
		profile->samples.has_unique_names |= mp_str_find(name, ".__uniq.") != NULL;
		if (name.size && mp_sample_name(&profile->names, renaming->old.list.items[i]).size)
			MP_TRY(MP_PUSH(&names, name));
	}
	uint64_t guid;
	MP_EACH(name, &names)
		MP_TRY(mp_sample_guid(&profile->names, *name, &guid));
	return NULL;
}

static struct mp_error *rename_symbols(struct mp_strings *symbols, struct renamer *renamer)
{
	MP_AUTO(mp_strings) renamed = {0};
	MP_EACH(symbol, &symbols->list) {
		mp_string_id id;
		struct mp_str name = mp_sample_name(&renamer->renaming->names, new_guid(renamer, mp_guid(*symbol)));
		MP_TRY(mp_strings_add(&renamed, name.size ? name : *symbol, &id));
	}
	MP_SWAP(*symbols, renamed);
	return NULL;
}

struct mp_error *mp_rename_functions(struct mp_profile *profile, const struct mp_renaming *renaming, struct mp_log *log)
{
	MP_AUTO_FREE bool *is_used = NULL;
	MP_TRY(MP_ALLOCATE(&is_used, renaming->new.count));
	struct renamer renamer = {renaming, is_used};
	MP_TRY(add_new_names(profile, renaming));
	MP_TRY(mp_error_locate(mp_relabel_samples(profile, &(struct mp_sample_labels){new_guid, &renamer}),
						   MP_FILE(renaming->path)));
	MP_TRY(rename_symbols(&profile->samples.symbols, &renamer));

	size_t used = 0;
	for (size_t i = 0; i < renaming->new.count; i++)
		used += is_used[i];
	if (!used)
		return mp_warn(log, MP_RULE_UNUSED_OPTION, MP_FILE(renaming->path),
					   "the profile has none of these old names, so nothing is renamed; give mangled names, the old "
					   "one first");
	return mp_note(log, MP_RULE_RENAMED, MP_FILE(renaming->path), "renamed %s of the %s function%s listed",
				   mp_amount(MP_UNIT_COUNT, used).text, mp_amount(MP_UNIT_COUNT, renaming->new.count).text,
				   mp_plural(renaming->new.count));
}
