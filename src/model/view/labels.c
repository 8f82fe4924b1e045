#include "model/view/labels.h"

#include "base/demangle.h"

static struct mp_error *spell(struct mp_labels *labels, struct mp_label *label)
{
	if (!label->symbol.size) {
		labels->unnamed++;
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

struct mp_error *mp_labels_add(struct mp_labels *labels, const struct mp_names *names, uint64_t guid, uint32_t *number)
{
	*number = mp_keys_find(&labels->guids, guid);
	if (*number != MP_NO_ID)
		return NULL;

	const struct mp_function *known = mp_names_find(names, guid);
	struct mp_function function = known ? *known : (struct mp_function){0};
	struct mp_label label = {
		.guid = guid, .symbol = function.name, .module = function.module, .file = function.file, .line = function.line};
	MP_TRY(spell(labels, &label));
	MP_TRY(MP_RESERVE(&labels->list, labels->list.count + 1));
	MP_TRY(mp_keys_add(&labels->guids, guid, number));
	return MP_PUSH(&labels->list, label);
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
