// The two halves of a profile document, read from libyaml's events.
#ifndef MP_FORMATS_YAML_SHAPES_H
#define MP_FORMATS_YAML_SHAPES_H

#include "formats/yaml/nodes.h"

/** The value of HeapProfileRecords. */
MP_MUST_USE struct mp_error *mp_yaml_read_records(struct mp_yaml_reader *reader);
/** The value of DataAccessProfiles. */
MP_MUST_USE struct mp_error *mp_yaml_read_data_access(struct mp_yaml_reader *reader);

#endif
