// Makes the brief names of a set of labels differ, with as little more text as will do.
#include "model/view/labels.h"

#include "base/demangle.h"

enum { LONGEST_WHOLE_NAME = 120, LONGEST_EXCERPT = 48, LONGEST_LEAD = 24 };

// In the order in which they are tried. The first two take the place of the brief name, and the others follow it.
enum detail { TEMPLATE_ARGUMENTS, PARAMETERS, MODULE, DECLARATION, PATH, SYMBOL, GUID, DETAIL_COUNT };

// A label whose brief name is another's too.
struct twin {
	struct mp_label *label;
	mp_string_id brief;
	struct mp_str detail;
};

struct round {
	struct mp_labels *labels;
	enum detail detail;
	MP_VEC(struct twin) twins;
	struct mp_strings details;
	struct mp_buffer text;
};

static void round_deinit(struct round *round)
{
	MP_VEC_FREE(&round->twins);
	mp_strings_deinit(&round->details);
	mp_buffer_deinit(&round->text);
}

static void put_detail(struct mp_buffer *out, const struct mp_label *label, enum detail detail)
{
	switch (detail) {
	case TEMPLATE_ARGUMENTS:
		mp_put_demangled(out, label->symbol, MP_NAME_ONLY);
		break;
	case PARAMETERS:
		mp_put_str(out, label->full);
		break;
	case MODULE:
		mp_put_str(out, label->module);
		break;
	case DECLARATION:
		mp_put_str(out, mp_base_name(label->file));
		if (label->file.size && label->line)
			mp_printf(out, ":%u", label->line);
		break;
	case PATH:
		mp_put_str(out, label->file);
		break;
	case SYMBOL:
		mp_put_str(out, label->symbol);
		break;
	default:
		mp_put_text(out, "0x");
		mp_put_hex(out, label->guid);
	}
}

static int by_brief_and_detail(const void *left, const void *right)
{
	const struct twin *a = left, *b = right;
	return a->brief != b->brief ? MP_ORDER(a->brief, b->brief) : mp_str_compare(a->detail, b->detail);
}

static struct mp_error *find_twins(struct round *round)
{
	struct mp_labels *labels = round->labels;
	MP_AUTO_FREE mp_u32_vec uses = {0}, briefs = {0};
	MP_TRY(MP_RESIZE(&uses, labels->strings.list.count + 1));
	MP_EACH(label, &labels->list) {
		MP_TRY(MP_PUSH(&briefs, label->is_spelt ? mp_strings_find(&labels->strings, label->brief) : 0));
		uses.items[briefs.items[briefs.count - 1]]++;
	}
	for (size_t i = 0; i < briefs.count; i++) {
		struct twin twin = {&labels->list.items[i], briefs.items[i]};
		if (!twin.label->is_spelt || uses.items[twin.brief] < 2)
			continue;
		put_detail(&round->text, twin.label, round->detail);
		MP_TRY(mp_strings_take(&round->details, &round->text, &twin.detail));
		MP_TRY(MP_PUSH(&round->twins, twin));
	}
	MP_SORT(&round->twins, by_brief_and_detail);
	return NULL;
}

static size_t common_length(struct mp_str a, struct mp_str b)
{
	size_t length = 0;
	while (length < a.size && length < b.size && a.data[length] == b.data[length])
		length++;
	return length;
}

// Starts at the word in which `difference` lies.
static void put_excerpt(struct mp_buffer *out, struct mp_str detail, size_t difference)
{
	size_t start = detail.size > LONGEST_EXCERPT ? difference : 0;
	while (start && difference - start < LONGEST_LEAD && !strchr(" <:", detail.data[start - 1]))
		start--;
	struct mp_str rest = mp_str_after(detail, mp_str_cut(detail, start).size);
	mp_put_text(out, start ? "..." : "");
	mp_put_str(out, mp_str_cut(rest, LONGEST_EXCERPT));
	mp_put_text(out, rest.size > LONGEST_EXCERPT ? "..." : "");
}

static struct mp_error *add_detail(struct round *round, const struct twin *twin, size_t difference)
{
	if (!twin->detail.size)
		return NULL;
	if (round->detail <= PARAMETERS && twin->detail.size <= LONGEST_WHOLE_NAME) {
		mp_put_str(&round->text, twin->detail);
	} else {
		mp_put_str(&round->text, twin->label->brief);
		mp_put_text(&round->text, " [");
		put_excerpt(&round->text, twin->detail, difference);
		mp_put_char(&round->text, ']');
	}
	return mp_strings_take(&round->labels->strings, &round->text, &twin->label->brief);
}

// Takes the twins that share a detail together. Their neighbours in the list are the ones that are most like them.
static struct mp_error *add_details(struct round *round)
{
	const struct twin *twins = round->twins.items;
	for (size_t first = 0, end = 0; first < round->twins.count; first = end) {
		while (end < round->twins.count && !by_brief_and_detail(&twins[first], &twins[end]))
			end++;
		bool has_previous = first && twins[first - 1].brief == twins[first].brief;
		bool has_next = end < round->twins.count && twins[end].brief == twins[first].brief;
		size_t difference = MP_MAX(has_previous ? common_length(twins[first].detail, twins[first - 1].detail) : 0,
								   has_next ? common_length(twins[first].detail, twins[end].detail) : 0);
		for (size_t i = first; i < end && (has_previous || has_next); i++)
			MP_TRY(add_detail(round, &twins[i], difference));
	}
	return NULL;
}

struct mp_error *mp_tell_labels_apart(struct mp_labels *labels)
{
	for (enum detail detail = 0; detail < DETAIL_COUNT; detail++) {
		MP_AUTO(round) round = {labels, detail};
		MP_TRY(find_twins(&round));
		if (!round.twins.count)
			break;
		MP_TRY(add_details(&round));
	}
	return NULL;
}
