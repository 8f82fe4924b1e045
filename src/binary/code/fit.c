#include "binary/code/fit.h"

#include "base/units.h"
#include "model/sample/counters.h"

bool mp_address_fits(const struct mp_code *code, uint64_t address)
{
	return address == MP_EXTERNAL || mp_code_at(code, address).size || mp_code_is_undecoded(code, address);
}

bool mp_branch_fits(const struct mp_code *code, uint64_t from, uint64_t to)
{
	// An interrupt leaves the binary from any instruction.
	struct mp_instruction source = mp_code_at(code, from);
	if (source.size && source.flow == MP_FLOW_STRAIGHT && to != MP_EXTERNAL)
		return false;
	return mp_address_fits(code, from) && mp_address_fits(code, to);
}

struct mp_error *mp_fail_other_code(struct mp_fit fit, const char *recording, struct mp_str binary)
{
	return mp_fail_as(MP_MISMATCH, MP_FILE(recording),
					  "%s of its addresses in %.*s do not fit that binary's instructions, so another build was "
					  "recorded; give the build that ran, or record this one",
					  mp_share(fit.missed, fit.checked).text, MP_SHOW(binary));
}
