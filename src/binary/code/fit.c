#include "binary/code/fit.h"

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
