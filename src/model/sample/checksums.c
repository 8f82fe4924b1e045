#include "model/sample/checksums.h"

#include "model/sample/order.h"

#include <inttypes.h>

static struct mp_error *refuse_conflict(uint64_t a, uint64_t b, uint64_t function, const struct mp_names *names)
{
	MP_AUTO(mp_buffer) name = {0};
	mp_put_sample_name(&name, names ? names : &(struct mp_names){0}, function);
	MP_TRY(mp_buffer_error(&name));
	return mp_fail_as(MP_MISMATCH, MP_NOWHERE,
					  "%.*s has the probe checksums %" PRIu64 " and %" PRIu64 ", so its samples are from different "
					  "builds and do not add up; give only the profiles of one build",
					  MP_SHOW(mp_buffer_str(&name)), MP_MIN(a, b), MP_MAX(a, b));
}

struct mp_error *mp_agree_on_checksum(uint64_t *known, uint64_t checksum, uint64_t function,
									  const struct mp_names *names)
{
	if (!*known)
		*known = checksum;
	return checksum && checksum != *known ? refuse_conflict(*known, checksum, function, names) : NULL;
}

struct mp_error *mp_checksums_add(struct mp_checksums *checksums, const struct mp_sample_node *node,
								  const struct mp_names *names)
{
	uint32_t number;
	MP_TRY(mp_keys_add(&checksums->functions, node->function, &number));
	if (number == checksums->list.count)
		MP_TRY(MP_PUSH(&checksums->list, 0));
	return mp_agree_on_checksum(&checksums->list.items[number], node->checksum, node->function, names);
}

void mp_checksums_deinit(struct mp_checksums *checksums)
{
	mp_keys_deinit(&checksums->functions);
	MP_VEC_FREE(&checksums->list);
}
