#include "budgets/budgets.h"
#include "tests/fuzz/fuzz.h"

const char fuzz_seeds[] = "budgets/*";

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	MP_AUTO(mp_budgets) budgets = {0};
	if (!fuzz_succeeds(mp_parse_budgets(&budgets, "budgets", (struct mp_str){(const char *)data, size})))
		return 0;
	fuzz_require(budgets.list.count > 0);
	MP_EACH(budget, &budgets.list)
		fuzz_require(budget->limit >= 0 && budget->limit <= (budget->is_share ? 100 : 0x1p64) && budget->line <= size);
	return 0;
}
