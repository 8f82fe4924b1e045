#include "ops/save.h"

#include "formats/yaml/yaml.h"

enum mp_format mp_default_format(MP_UNUSED const struct mp_profile *profile)
{
	return MP_FORMAT_INDEXED;
}

struct mp_error *mp_save_profile(struct mp_buffer *out, const struct mp_profile *profile, enum mp_format format,
								 const struct mp_save_options *options, struct mp_log *log)
{
	switch (format) {
	case MP_FORMAT_INDEXED:
		return mp_indexed_write(out, profile, &options->indexed, log);
	case MP_FORMAT_YAML:
		return mp_yaml_write(out, profile, options->uses_names, log);
	default:
		return mp_fail(MP_NOWHERE, "mpconv does not write the format %s", mp_formats[format].name);
	}
}
