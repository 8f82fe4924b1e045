#include "formats/yaml/nodes.h"

#include "formats/yaml/scalars.h"

#include <inttypes.h>
#include <locale.h>
#include <math.h>
#include <strings.h>

// One mapping, together with those that its merge key (<<) brings in.
struct mapping {
	const struct mp_yaml_shape *shape;
	void *target;
	uint32_t keys_read;
};

bool mp_yaml_is_null(const struct mp_yaml_event *event)
{
	return event->kind == MP_YAML_SCALAR && event->is_implicit && mp_yaml_spells_null(event->text);
}

// What a word processor or a web page puts for a space, a quote or a letter. In quotes it is taken as meant.
static struct mp_error *check_typography(const struct mp_yaml_reader *reader)
{
	for (struct mp_str rest = reader->event.text; reader->event.is_implicit && rest.size;) {
		uint32_t c = (uint8_t)*rest.data;
		size_t size = c < 0x80 ? 1 : mp_utf8_decode(rest, &c);
		if (c == 0xa0 || (c >= 0x2000 && c <= 0x206f) || c == 0x3000 || (c >= 0xfeff && c <= 0xff5e))
			return mp_fail(mp_yaml_place(reader), "'%.*s' has %s, U+%04X; type the plain ASCII character instead",
						   MP_SHOW(reader->event.text), c == 0xa0 ? "a no-break space" : "a typographic character", c);
		rest = mp_str_after(rest, MP_MAX(size, 1));
	}
	return NULL;
}

static struct mp_error *refuse_node(const struct mp_yaml_reader *reader, const char *subject, const char *wanted,
									const char *remedy)
{
	const struct mp_yaml_event *event = &reader->event;
	struct mp_place place = mp_yaml_place(reader);
	MP_TRY(check_typography(reader));
	if (event->kind != MP_YAML_SCALAR)
		return mp_fail(place, "%s must be %s, not a %s; %s", subject, wanted,
					   event->kind == MP_YAML_LIST ? "list" : "mapping", remedy);
	if (!event->text.size)
		return mp_fail(place, "%s is empty, and must be %s; %s", subject, wanted, remedy);
	return mp_fail(place, "%s must be %s, not '%.*s'; %s", subject, wanted, (int)MP_MIN(event->text.size, 60),
				   event->text.data, remedy);
}

static const char *name_of(const struct mp_yaml_shape *shape, unsigned key)
{
	return mp_yaml_key_of(shape, key).name;
}

static struct mp_error *refuse_key(const struct mp_yaml_reader *reader, const struct mp_yaml_shape *shape)
{
	struct mp_str typed = reader->event.text;
	struct mp_nearest nearest = {typed};
	MP_AUTO(mp_buffer) remedy = {0};
	MP_TRY(check_typography(reader));
	for (unsigned key = 0; name_of(shape, key); key++)
		mp_nearest_offer(&nearest, name_of(shape, key));
	if (nearest.best) {
		mp_printf(&remedy, "did you mean %s?", nearest.best);
	} else {
		mp_put_text(&remedy, "check the indentation, or use one of ");
		for (unsigned key = 0; name_of(shape, key); key++)
			mp_printf(&remedy, "%s%s", key ? ", " : "", name_of(shape, key));
	}
	return mp_fail(mp_yaml_place(reader), "%s has no key '%.*s'; %s", shape->noun, MP_SHOW(typed),
				   mp_buffer_text(&remedy));
}

static struct mp_error *find_key(const struct mp_yaml_reader *reader, const struct mp_yaml_shape *shape, unsigned *key)
{
	if (!reader->event.text.size)
		return refuse_node(reader, "a key", "a word", "check the brackets and colons");
	for (*key = 0; name_of(shape, *key); ++*key)
		if (*reader->event.text.data == *name_of(shape, *key) && mp_str_is(reader->event.text, name_of(shape, *key)))
			return NULL;
	return refuse_key(reader, shape);
}

static struct mp_error *refuse_repeated_key(const struct mp_yaml_reader *reader, const struct mp_yaml_shape *shape)
{
	return mp_fail(mp_yaml_place(reader), "%s has the key %.*s twice; remove one, or start a new item with '- '",
				   shape->noun, MP_SHOW(reader->event.text));
}

static struct mp_error *read_entries(struct mp_yaml_reader *reader, struct mapping *mapping);

static struct mp_error *read_merged(struct mp_yaml_reader *reader, void *mapping)
{
	if (reader->event.kind != MP_YAML_MAPPING)
		return refuse_node(reader, "what << merges", "a mapping", "give it the alias of one");
	return read_entries(reader, mapping);
}

// A mapping's own keys win wherever << stands, so what it merges is read last.
static struct mp_error *read_entries(struct mp_yaml_reader *reader, struct mapping *mapping)
{
	const struct mp_yaml_shape *shape = mapping->shape;
	struct mp_yaml_span merged = {0}, overridden;
	uint64_t merge_line = 0;
	for (uint32_t own_keys = 0;;) {
		MP_TRY(mp_yaml_advance(reader));
		if (reader->event.kind == MP_YAML_END)
			break;
		if (mp_str_is(reader->event.text, "<<") && reader->event.is_implicit) {
			if (merge_line)
				return refuse_repeated_key(reader, shape);
			merge_line = reader->event.line;
			MP_TRY(mp_yaml_put_aside(reader->events, &merged));
			continue;
		}
		if (shape->takes_own_keys && mp_yaml_is_own_key(reader->event.text)) {
			MP_TRY(mp_yaml_put_aside(reader->events, &overridden));
			continue;
		}
		unsigned key = 0;
		MP_TRY(find_key(reader, shape, &key));
		if (own_keys & 1U << key)
			return refuse_repeated_key(reader, shape);
		own_keys |= 1U << key;
		if (mapping->keys_read & 1U << key) {
			MP_TRY(mp_yaml_put_aside(reader->events, &overridden));
			continue;
		}
		mapping->keys_read |= 1U << key;
		reader->key = name_of(shape, key);
		reader->key_line = reader->event.line;
		MP_TRY(mp_yaml_advance(reader));
		MP_TRY(shape->read_value(reader, key, mapping->target));
	}
	if (!merge_line)
		return NULL;
	MP_TRY(mp_yaml_replay(reader->events, merged, merge_line));
	MP_TRY(mp_yaml_advance(reader));
	return reader->event.kind == MP_YAML_LIST ? mp_yaml_read_list(reader, read_merged, mapping)
											  : read_merged(reader, mapping);
}

struct mp_error *mp_yaml_read_mapping(struct mp_yaml_reader *reader, const struct mp_yaml_shape *shape, void *target)
{
	struct mapping mapping = {shape, target};
	struct mp_place place = mp_yaml_place(reader);
	if (reader->event.kind != MP_YAML_MAPPING) {
		MP_AUTO(mp_buffer) remedy = {0};
		mp_printf(&remedy, "write keys such as '%s: ' here, or check that the file is whole", name_of(shape, 0));
		return refuse_node(reader, shape->noun, "a mapping", mp_buffer_text(&remedy));
	}
	MP_TRY(read_entries(reader, &mapping));
	for (unsigned key = 0; key < shape->required; key++)
		if (!(mapping.keys_read & 1U << key))
			return mp_fail(place, "%s lacks the key %s; add it, or check the indentation and that the file is whole",
						   shape->noun, name_of(shape, key));
	if (shape->needs_optional_key && !(mapping.keys_read >> shape->required & 3))
		return mp_fail(place,
					   "%s lacks the key %s; add it or a %s, or check the indentation and that the file is whole",
					   shape->noun, name_of(shape, shape->required), name_of(shape, shape->required + 1));
	return NULL;
}

struct mp_error *mp_yaml_read_list(struct mp_yaml_reader *reader, mp_yaml_item_reader *read_item, void *target)
{
	if (mp_yaml_is_null(&reader->event))
		return NULL;
	if (reader->event.kind != MP_YAML_LIST)
		return refuse_node(reader, reader->key, "a list", "start each item with '- ', or write [ a, b ]");
	for (;;) {
		MP_TRY(mp_yaml_advance(reader));
		if (reader->event.kind == MP_YAML_END)
			return NULL;
		MP_TRY(read_item(reader, target));
	}
}

struct mp_error *mp_yaml_read_number(struct mp_yaml_reader *reader, uint64_t limit, uint64_t *value)
{
	struct mp_str text = reader->event.text;
	enum mp_number_status status = mp_yaml_parse_number(text, value);
	if (status == MP_NOT_A_NUMBER)
		return refuse_node(reader, reader->key, "a whole number, 0 or more",
						   mp_yaml_is_bare_octal(text) ? "a leading 0 makes it octal, so take that off"
													   : "write it in decimal digits, or in hex after 0x");
	if (status == MP_NUMBER_TOO_BIG || *value > limit)
		return mp_fail(mp_yaml_place(reader), "%s holds at most %" PRIu64 ", not %.*s; correct the value%s",
					   reader->key, limit, MP_SHOW(text),
					   mp_str_is(mp_str(reader->key), "AllocCount") ? ", or split the site in two" : "");
	if (*value >= 8 && mp_yaml_is_bare_octal(text))
		return mp_warn(reader->builder->log, MP_RULE_OCTAL_NUMBER, mp_yaml_place(reader),
					   "the leading 0 makes %.*s octal, so it is read as %" PRIu64
					   ", as LLVM does; take the 0 off if it is decimal",
					   MP_SHOW(text), *value);
	return NULL;
}

struct mp_error *mp_yaml_read_u32(struct mp_yaml_reader *reader, uint32_t *value)
{
	uint64_t wide = 0;
	MP_TRY(mp_yaml_read_number(reader, UINT32_MAX, &wide));
	*value = (uint32_t)wide;
	return NULL;
}

struct mp_error *mp_yaml_read_real(struct mp_yaml_reader *reader, float *value)
{
	MP_AUTO(mp_buffer) text = {0};
	mp_put_str(&text, reader->event.text);
	const char *start = mp_buffer_text(&text);
	char *end;
	locale_t plain = text.failure ? NULL : newlocale(LC_NUMERIC_MASK, "C", NULL);
	if (!plain)
		return mp_out_of_memory();
	*value = strtof_l(start, &end, plain);
	freelocale(plain);
	if (end > start && !*end && isfinite(*value) && *value >= 0)
		return NULL;
	return refuse_node(reader, reader->key, "a number, 0 or more", "write it as 0.05");
}

// People write "NotCold" and "not cold" too.
struct mp_error *mp_yaml_read_class(struct mp_yaml_reader *reader, enum mp_yaml_class *value)
{
	struct mp_str text = reader->event.text;
	bool is_negated = text.size > strlen("cold") && strncasecmp(text.data, "not", strlen("not")) == 0;
	text = mp_str_after(text, is_negated ? strlen("not") : 0);
	text = mp_str_after(text, is_negated && (text.data[0] == ' ' || text.data[0] == '-' || text.data[0] == '_'));
	*value = is_negated ? MP_YAML_NOT_COLD : MP_YAML_COLD;
	if (text.size == strlen("cold") && strncasecmp(text.data, "cold", text.size) == 0)
		return NULL;
	return refuse_node(reader, reader->key, "a class", "write cold or notcold");
}

struct mp_error *mp_yaml_read_bool(struct mp_yaml_reader *reader, bool *value)
{
	if (mp_yaml_parse_bool(reader->event.text, value))
		return NULL;
	return refuse_node(reader, reader->key, "a boolean", "write true or false");
}

struct mp_error *mp_yaml_read_string(struct mp_yaml_reader *reader, struct mp_str *text)
{
	*text = mp_yaml_is_null(&reader->event) ? mp_str("") : reader->event.text;
	return reader->event.kind == MP_YAML_SCALAR ? NULL : refuse_node(reader, reader->key, "text", "put it in quotes");
}

// Any text hashes to some GUID, so a name in the wrong form would match nothing, in silence.
static struct mp_error *read_function_name(struct mp_yaml_reader *reader, uint64_t *guid)
{
	struct mp_str name = reader->event.text;
	bool is_new = mp_strings_find(&reader->builder->names, name) == MP_NO_ID;
	if (is_new)
		MP_TRY(check_typography(reader));
	if (is_new && mp_yaml_looks_demangled(name))
		MP_TRY(mp_warn(reader->builder->log, MP_RULE_DEMANGLED_NAME, mp_yaml_place(reader),
					   "'%.*s' looks demangled, and so will match no function; give the name as 'nm' prints it",
					   MP_SHOW(name)));
	return mp_yaml_name_function(reader->builder, name, guid);
}

struct mp_error *mp_yaml_read_function(struct mp_yaml_reader *reader, uint64_t *guid)
{
	struct mp_str text = reader->event.text;
	if (!text.size || mp_yaml_is_null(&reader->event))
		return refuse_node(reader, reader->key, "a function", "give its mangled name or its GUID");
	if (!mp_yaml_starts_like_number(text))
		return read_function_name(reader, guid);
	if (mp_yaml_parse_number(text, guid) != MP_NUMBER_OK)
		return refuse_node(reader, reader->key, "a name or a GUID of 64 bits",
						   "write a GUID as 0x and up to 16 hex digits, which no tool rounds or gives a sign");
	return mp_yaml_is_bare_octal(text) ? mp_yaml_read_number(reader, UINT64_MAX, guid) : NULL;
}
