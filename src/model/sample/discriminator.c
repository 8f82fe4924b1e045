#include "model/sample/discriminator.h"

enum { PROBE_MARK = 7, PROBE_HAS_BASE = 1 << 28 };

uint32_t mp_discriminator_probe_index(uint32_t raw)
{
	return (raw >> 3) & (raw & PROBE_HAS_BASE ? 0x1fff : 0xffff);
}

// A field takes 1 bit if it is 0, 7 bits if it is below 32, and else 14.
static uint32_t take_field(uint32_t *fields)
{
	uint32_t bits = *fields;
	if (bits & 1) {
		*fields >>= 1;
		return 0;
	}
	uint32_t low = (bits >> 1) & 0x1f;
	if (!(bits & 0x40)) {
		*fields >>= 7;
		return low;
	}
	*fields >>= 14;
	return low | ((bits >> 7) & 0x7f) << 5;
}

struct mp_discriminator mp_decode_discriminator(uint32_t raw, bool is_flow_sensitive)
{
	if (is_flow_sensitive)
		return (struct mp_discriminator){raw, 1};
	if ((raw & PROBE_MARK) == PROBE_MARK && raw > PROBE_MARK) {
		uint32_t base = raw & PROBE_HAS_BASE ? (raw >> 16) & 7 : mp_discriminator_probe_index(raw);
		return (struct mp_discriminator){base, 1};
	}
	uint32_t base = take_field(&raw);
	uint32_t factor = take_field(&raw);
	return (struct mp_discriminator){base, factor ? factor : 1};
}

static unsigned put_field(uint32_t *fields, unsigned shift, uint32_t value)
{
	enum { LARGEST = 0xfff };
	value = MP_MIN(value, LARGEST);
	*fields |= (!value ? 1 : (value & 0x1f) << 1 | (value > 0x1f) << 6 | (value >> 5) << 7) << shift;
	return shift + (!value ? 1 : value > 0x1f ? 14 : 7);
}

// Up to 15 it is a plain number. From 16 on it has 8 bits of base, 7 of factor, and then the number of the copy.
uint32_t mp_restate_gcc_discriminator(uint32_t raw, unsigned release, bool is_flow_sensitive)
{
	enum { FIRST_GCC_WITH_FIELDS = 16 };
	struct mp_discriminator parts = {raw};
	if (release >= FIRST_GCC_WITH_FIELDS)
		parts = (struct mp_discriminator){raw & 0xff, (raw >> 8) & 0x7f};
	if (is_flow_sensitive || !raw)
		return parts.base;
	uint32_t fields = 0;
	unsigned shift = put_field(&fields, 0, parts.base);
	if (parts.factor > 1)
		put_field(&fields, shift, parts.factor);
	return fields;
}
