#include "model/view/labels.h"

#include "base/demangle.h"

struct mp_error *mp_spell_label(struct mp_labels *labels, size_t number)
{
	struct mp_label *label = &labels->list.items[number];
	if (label->is_spelt)
		return NULL;
	label->is_spelt = true;
	if (!label->symbol.size) {
		mp_put_text(&labels->demangled, "0x");
		mp_put_hex(&labels->demangled, label->guid);
		MP_TRY(mp_strings_take(&labels->strings, &labels->demangled, &label->full));
		label->brief = label->full;
		return NULL;
	}
	mp_put_demangled(&labels->demangled, label->symbol, MP_WITH_PARAMETERS);
	MP_TRY(mp_strings_take(&labels->strings, &labels->demangled, &label->full));
	// In other languages the brackets are no list that a reader can do without: Go has the receiver there.
	if (!mp_is_mangled(label->symbol)) {
		label->brief = label->full;
		return NULL;
	}
	mp_put_demangled(&labels->demangled, label->symbol, MP_NAME_ONLY);
	MP_TRY(mp_buffer_error(&labels->demangled));
	mp_put_shortened(&labels->shortened, mp_buffer_str(&labels->demangled));
	labels->demangled.size = 0;
	return mp_strings_take(&labels->strings, &labels->shortened, &label->brief);
}

struct mp_error *mp_spell_all_labels(struct mp_labels *labels)
{
	for (size_t number = 0; number < labels->list.count; number++)
		MP_TRY(mp_spell_label(labels, number));
	return mp_tell_labels_apart(labels);
}

struct mp_error *mp_labels_add_unspelt(struct mp_labels *labels, const struct mp_names *names, uint64_t guid,
									   uint32_t *number)
{
	*number = mp_keys_find(&labels->guids, guid);
	if (*number != MP_NO_ID)
		return NULL;

	const struct mp_function *known = mp_names_find(names, guid);
	struct mp_function function = known ? *known : (struct mp_function){0};
	struct mp_label label = {
		.guid = guid, .symbol = function.name, .module = function.module, .file = function.file, .line = function.line};
	labels->unnamed += !label.symbol.size;
	MP_TRY(MP_RESERVE(&labels->list, labels->list.count + 1));
	MP_TRY(mp_keys_add(&labels->guids, guid, number));
	return MP_PUSH(&labels->list, label);
}

struct mp_error *mp_labels_add(struct mp_labels *labels, const struct mp_names *names, uint64_t guid, uint32_t *number)
{
	MP_TRY(mp_labels_add_unspelt(labels, names, guid, number));
	return mp_spell_label(labels, *number);
}

void mp_labels_deinit(struct mp_labels *labels)
{
	MP_VEC_FREE(&labels->list);
	mp_keys_deinit(&labels->guids);
	mp_strings_deinit(&labels->strings);
	mp_buffer_deinit(&labels->demangled);
	mp_buffer_deinit(&labels->shortened);
	*labels = (struct mp_labels){0};
}
