// Writes a random profile as YAML, in a random one of the ways that YAML allows. It goes by the reader's tables of
// keys.
#ifndef MP_TESTS_YAML_SPELLER_H
#define MP_TESTS_YAML_SPELLER_H

#include "formats/yaml/shapes.h"
#include "tests/unit/support.h"

#include <inttypes.h>
#include <stdio.h>

/** Each habit is a chance in 100. */
struct speller {
	struct chance *chance;
	struct mp_buffer *out;
	const char *line_end;
	unsigned flow, shuffle, indent, wrap, remark, quote, anchor;
	unsigned oddity;                         // of a spelling that is for libyaml alone
	unsigned serial;                         // makes records and symbols differ
	const struct mp_yaml_shape *anchored[8]; // by the number in the anchor's name
	bool is_in_anchor;
};

/** What a node follows. */
enum lead { AFTER_KEY, AFTER_DASH, IN_BRACKETS };

static inline bool does(struct speller *speller, unsigned habit)
{
	return any_below(speller->chance, 100) < habit;
}

static inline void break_line(struct speller *speller, size_t column)
{
	static const char *const remarks[] = {"  ", " # a: [b, {c", " #", " # é\t- 'x", " # - { Column: 1 }"};
	for (bool has_more = true; has_more; has_more = does(speller, speller->remark / 2)) {
		if (does(speller, speller->remark))
			mp_put_text(speller->out, remarks[any_below(speller->chance, MP_COUNT(remarks))]);
		if (does(speller, speller->oddity) && does(speller, 5))
			mp_printf(speller->out, " #%3000s", "longer than the overlap");
		bool is_odd = does(speller, speller->oddity);
		mp_put_text(speller->out, !is_odd ? speller->line_end : does(speller, 50) ? "\n\t\n" : "\xc2\x85");
	}
	mp_put_repeated(speller->out, ' ', column);
}

// `column` is the least at which the next token may start a line.
static inline void put_gap(struct speller *speller, size_t column)
{
	if (does(speller, speller->wrap))
		break_line(speller, column + any_below(speller->chance, 2));
	else
		mp_put_repeated(speller->out, ' ', 1 + does(speller, speller->remark));
}

static inline void put_word(struct speller *speller, const char *word)
{
	const char *quote = !does(speller, speller->quote) ? "" : does(speller, 50) ? "'" : "\"";
	if (!does(speller, speller->oddity))
		mp_printf(speller->out, "%s%s%s", quote, word, quote);
	else if (does(speller, 50))
		mp_printf(speller->out, "!!str %s", word);
	else
		mp_printf(speller->out, "\"\\x%02x%s\"", (unsigned)*word, word + 1);
}

// There are few values, so that frames recur.
static inline void put_value(struct speller *speller, struct mp_yaml_key key)
{
	static const char *const functions[] = {"main", "_Z1fv.llvm.7", "0xfedcba9876543211", "18364758544493064721"};
	static const char *const numbers[] = {"1", "12", "0", "4294967295", "0x1F", "1_000", "+3", "010"};
	static const char *const booleans[] = {"false", "true", "False", "yes"};
	bool is_varied = does(speller, speller->shuffle / 4);
	char unique[32];
	snprintf(unique, sizeof(unique), key.type == MP_YAML_TEXT ? "src/a-%u" : "%u", ++speller->serial);
	if (key.type == MP_YAML_TEXT || !strcmp(key.name, "GUID") || !strcmp(key.name, "Hash"))
		put_word(speller, unique);
	else if (key.type == MP_YAML_FUNCTION)
		put_word(speller, functions[any_below(speller->chance, MP_COUNT(functions))]);
	else if (key.type == MP_YAML_BOOLEAN)
		put_word(speller, booleans[any_below(speller->chance, is_varied ? MP_COUNT(booleans) : 2)]);
	else
		put_word(speller, key.type == MP_YAML_CLASS ? "notcold"
						  : key.type == MP_YAML_REAL
							  ? "0.5"
							  : numbers[any_below(speller->chance, is_varied ? MP_COUNT(numbers) : 2)]);
}

static inline size_t choose_keys(struct speller *speller, const struct mp_yaml_shape *shape, unsigned *keys)
{
	size_t count = 0;
	for (unsigned key = 0; mp_yaml_key_of(shape, key).name; key++) {
		bool is_needed = key <= shape->required && (key < shape->required || shape != &mp_yaml_record);
		if (is_needed || does(speller, shape->keys ? 60 : 15))
			keys[count++] = key;
	}
	for (size_t left = does(speller, speller->shuffle) ? count : 0; left > 1; left--) {
		size_t other = any_below(speller->chance, left);
		MP_SWAP(keys[left - 1], keys[other]);
	}
	return count;
}

static inline void put_node(struct speller *speller, struct mp_yaml_key key, enum lead lead, size_t outer);

// With `column` at 0 and no lead, this is the top of a document.
static inline void put_entries(struct speller *speller, struct mp_yaml_key key, size_t column, bool is_flow)
{
	unsigned keys[32];
	size_t count = key.is_list ? 1 + any_below(speller->chance, 4) : choose_keys(speller, key.shape, keys);
	mp_put_text(speller->out, !is_flow ? "" : key.is_list ? "[" : "{");
	for (size_t i = 0; i < count; i++) {
		struct mp_yaml_key inner = key.is_list ? key : mp_yaml_key_of(key.shape, keys[i]);
		if (i && is_flow)
			mp_put_char(speller->out, ',');
		if (i && !is_flow)
			break_line(speller, column);
		if (key.is_list) {
			inner.is_list = false;
			mp_put_text(speller->out, is_flow ? "" : "-");
		} else {
			if (is_flow && (i || does(speller, speller->indent)))
				put_gap(speller, column + 1);
			put_word(speller, inner.name);
			mp_put_char(speller->out, ':');
		}
		put_node(speller, inner, is_flow ? IN_BRACKETS : key.is_list ? AFTER_DASH : AFTER_KEY, column);
	}
	if (is_flow && does(speller, speller->indent))
		put_gap(speller, column + 1);
	mp_put_text(speller->out, !is_flow ? "" : key.is_list ? "]" : "}");
}

// Only nodes that may come twice in a profile get anchors. Returns the number of a new anchor, or -1.
static inline int choose_anchor(struct speller *speller, struct mp_yaml_key key)
{
	bool may_recur =
		!strcmp(key.name, "Frames") || !strcmp(key.name, "MemInfoBlock") || !strcmp(key.name, "AllocSites");
	int half = MP_COUNT(speller->anchored) / 2;
	return may_recur && does(speller, speller->anchor) ? (int)any_below(speller->chance, half) + key.is_list * half
													   : -1;
}

// `outer` is the column of the innermost block collection.
static inline void put_node(struct speller *speller, struct mp_yaml_key key, enum lead lead, size_t outer)
{
	if (!key.is_list && key.type != MP_YAML_SHAPE) {
		put_gap(speller, outer + 1);
		put_value(speller, key);
		return;
	}
	if (key.is_list && key.type != MP_YAML_SHAPE && does(speller, 20)) {
		mp_put_text(speller->out, lead == AFTER_KEY && does(speller, 50) ? "" : " []");
		return;
	}
	int anchor = choose_anchor(speller, key);
	if (anchor >= 0 && (speller->anchored[anchor] == key.shape || speller->is_in_anchor)) {
		if (speller->anchored[anchor] == key.shape) {
			mp_printf(speller->out, " *id%d", anchor);
			return;
		}
		anchor = -1;
	}
	if (anchor >= 0) {
		mp_printf(speller->out, " &id%d", anchor);
		speller->anchored[anchor] = NULL;
		speller->is_in_anchor = true;
	}
	bool is_flow = lead == IN_BRACKETS || does(speller, speller->flow);
	size_t column = outer + (does(speller, speller->indent) ? 1 + any_below(speller->chance, 4) : 2);
	if (is_flow)
		put_gap(speller, outer + 1);
	else if (lead == AFTER_DASH && anchor < 0 && column > outer + 1 && !does(speller, speller->wrap))
		mp_put_repeated(speller->out, ' ', column - outer - 1);
	else
		break_line(speller,
				   column = key.is_list && lead == AFTER_KEY && !does(speller, speller->indent) ? outer : column);
	put_entries(speller, key, is_flow ? outer : column, is_flow);
	if (anchor >= 0) {
		speller->anchored[anchor] = key.shape;
		speller->is_in_anchor = false;
	}
}

static inline void spell_any_document(struct chance *chance, struct mp_buffer *out, bool has_oddities)
{
	static const char *const line_ends[] = {"\n", "\n", "\r\n", "\r"};
	static const unsigned often[] = {0, 0, 30, 100}, seldom[] = {0, 0, 5, 40};
	struct speller speller = {chance, out, line_ends[any_below(chance, MP_COUNT(line_ends))]};
	speller.flow = often[any_below(chance, MP_COUNT(often))];
	speller.shuffle = often[any_below(chance, MP_COUNT(often))];
	speller.indent = often[any_below(chance, MP_COUNT(often))];
	speller.quote = often[any_below(chance, MP_COUNT(often))];
	speller.wrap = seldom[any_below(chance, MP_COUNT(seldom))];
	speller.remark = seldom[any_below(chance, MP_COUNT(seldom))];
	speller.anchor = seldom[any_below(chance, MP_COUNT(seldom))];
	speller.oddity = has_oddities ? 1 + any_below(chance, 3) : 0;
	mp_put_text(out, out->size || any_below(chance, 2) ? "---\n" : any_below(chance, 2) ? "\xef\xbb\xbf" : "");
	put_entries(&speller, (struct mp_yaml_key){.shape = &mp_yaml_document}, 0, does(&speller, speller.flow));
	mp_put_text(out, any_below(chance, 2) ? "\n" : "\n...\n");
}

#endif
