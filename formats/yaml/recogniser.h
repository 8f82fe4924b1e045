// The fast path: it knows only the layout that llvm-profdata and mpconv print. It has no syntax errors, only "not
// mine", and then says how libyaml can go on from the start of the site that it stopped in.
#ifndef MP_FORMATS_YAML_RECOGNISER_H
#define MP_FORMATS_YAML_RECOGNISER_H

#include "formats/yaml/builder.h"
#include "formats/yaml/events.h"

/** Consumes what it recognises. The rest, if the window is not then empty, is to be read after `handover`. */
MP_MUST_USE struct mp_error *mp_yaml_read_printed(struct mp_yaml_builder *builder, struct mp_input *input,
												  struct mp_yaml_handover *handover);

#endif
