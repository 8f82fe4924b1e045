// Heap profiles as YAML. README.md in this folder describes the format.
#ifndef MP_FORMATS_YAML_YAML_H
#define MP_FORMATS_YAML_YAML_H

#include "base/input.h"
#include "model/profile.h"

bool mp_yaml_recognise(struct mp_str start);
MP_MUST_USE struct mp_error *mp_yaml_read(struct mp_profile *profile, struct mp_input *input, bool uses_libyaml_only,
										  struct mp_log *log);
MP_MUST_USE struct mp_error *mp_yaml_write(struct mp_buffer *out, const struct mp_profile *profile, bool uses_names,
										   struct mp_log *log);

#endif
