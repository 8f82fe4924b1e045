// A JSON Schema of both forms, from the tables that the reader goes by.
#include "base/json.h"
#include "formats/yaml/shapes.h"
#include "formats/yaml/yaml.h"

static void put_types(struct mp_json *json, const char *types)
{
	mp_json_begin_array(json, "type");
	for (struct mp_str rest = mp_str(types); rest.size;)
		mp_json_str(json, NULL, mp_str_split(&rest, ' '));
	mp_json_end_array(json);
}

static void put_required(struct mp_json *json, const struct mp_yaml_shape *shape, unsigned first, unsigned end)
{
	mp_json_begin_array(json, "required");
	for (unsigned key = first; key < end; key++)
		mp_json_text(json, NULL, mp_yaml_key_of(shape, key).name);
	mp_json_end_array(json);
}

// The reader takes a quoted number too, which JSON needs for 64 bits.
static void put_value(struct mp_json *json, struct mp_yaml_key key)
{
	static const struct {
		const char *types, *pattern;
	} forms[] = {
		[MP_YAML_U32] = {"integer string", "^\\+?[0-9][0-9a-fA-FoOxX_]*$"},
		[MP_YAML_U64] = {"integer string", "^\\+?[0-9][0-9a-fA-FoOxX_]*$"},
		[MP_YAML_REAL] = {"number string", "^\\+?[0-9.][0-9.eE+-]*$"},
		[MP_YAML_BOOLEAN] = {"boolean"},
		[MP_YAML_TEXT] = {"string number null"},
		[MP_YAML_FUNCTION] = {"string integer", "."},
	};
	if (key.type == MP_YAML_CLASS) {
		mp_json_begin_array(json, "enum");
		mp_json_text(json, NULL, mp_heat_name(MP_COLD));
		mp_json_text(json, NULL, mp_heat_name(MP_NOT_COLD));
		mp_json_end_array(json);
		return;
	}
	put_types(json, forms[key.type].types);
	if (forms[key.type].pattern) {
		mp_json_text(json, "pattern", forms[key.type].pattern);
		mp_json_u64(json, "minimum", 0);
	}
	if (key.type == MP_YAML_U32)
		mp_json_u64(json, "maximum", UINT32_MAX);
}

// The keywords for mappings say nothing of a list, and those for lists nothing of a mapping, so one object has both.
static void put_shape(struct mp_json *json, const struct mp_yaml_shape *shape, bool may_be_null)
{
	put_types(json, shape->may_be_first_value ? "object array" : may_be_null ? "object null" : "object");
	if (shape->may_be_first_value) {
		mp_json_begin_object(json, "items");
		put_shape(json, shape->keys[0].shape, false);
		mp_json_end_object(json);
	}
	if (shape->required)
		put_required(json, shape, 0, shape->required);
	if (shape->needs_optional_key) {
		mp_json_begin_array(json, "anyOf");
		for (unsigned key = shape->required; key < shape->required + 2; key++) {
			mp_json_begin_object(json, NULL);
			put_required(json, shape, key, key + 1);
			mp_json_end_object(json);
		}
		mp_json_end_array(json);
	}
	mp_json_begin_object(json, "properties");
	for (unsigned number = 0; mp_yaml_key_of(shape, number).name; number++) {
		struct mp_yaml_key key = mp_yaml_key_of(shape, number);
		mp_json_begin_object(json, key.name);
		if (key.help)
			mp_json_text(json, "description", key.help);
		if (key.is_list) {
			put_types(json, number < shape->required ? "array" : "array null");
			mp_json_u64(json, "minItems", number < shape->required);
			mp_json_begin_object(json, "items");
		}
		if (key.shape)
			put_shape(json, key.shape, shape == &mp_yaml_document && !key.is_list);
		else
			put_value(json, key);
		if (key.is_list)
			mp_json_end_object(json);
		mp_json_end_object(json);
	}
	mp_json_end_object(json);
	if (shape->takes_own_keys) {
		mp_json_begin_object(json, "patternProperties");
		mp_json_bool(json, "^(\\$schema$|x-)", true);
		mp_json_end_object(json);
	}
	mp_json_bool(json, "additionalProperties", false);
}

void mp_yaml_put_schema(struct mp_buffer *out)
{
	struct mp_json json = {out, .indented_levels = UINT8_MAX};
	mp_json_begin_object(&json, NULL);
	mp_json_text(&json, "$schema", "http://json-schema.org/draft-07/schema#");
	mp_json_text(&json, "title", "A MemProf heap profile, as mpconv reads it");
	put_shape(&json, &mp_yaml_document, true);
	mp_json_end_object(&json);
}
