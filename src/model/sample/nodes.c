#include "model/sample/nodes.h"

struct mp_error *mp_list_sample_nodes(const struct mp_samples *samples, mp_sample_nodes *nodes)
{
	MP_TRY(MP_APPEND(nodes, samples->roots.items, samples->roots.count));
	for (size_t i = 0; i < nodes->count; i++) {
		const struct mp_sample_node *node = nodes->items[i];
		MP_EACH(call, &node->inlinees)
			MP_TRY(MP_PUSH(nodes, call->inlinee));
	}
	return NULL;
}
