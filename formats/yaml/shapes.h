// The mappings of a profile document. The reader and the schema both go by these tables.
#ifndef MP_FORMATS_YAML_SHAPES_H
#define MP_FORMATS_YAML_SHAPES_H

#include "formats/yaml/nodes.h"

extern const struct mp_yaml_shape mp_yaml_document, mp_yaml_record, mp_yaml_context, mp_yaml_thresholds,
	mp_yaml_data_access;

MP_MUST_USE struct mp_error *mp_yaml_read_record(struct mp_yaml_reader *reader, void *unused);
MP_MUST_USE struct mp_error *mp_yaml_read_context(struct mp_yaml_reader *reader, void *unused);

#endif
