#include "formats/bolt/bolt.h"

#include <inttypes.h>

static struct mp_error *put_record(struct mp_buffer *out, char kind, struct mp_count record)
{
	if (record.count > INT64_MAX)
		return mp_fail_as(MP_OVER_LIMIT, MP_NOWHERE, "a count does not fit in BOLT's 63 bits; use smaller weights");
	mp_printf(out, "%c %" PRIx64 " %" PRIx64 " %" PRIu64, kind, record.from == MP_EXTERNAL ? 0 : record.from,
			  record.to == MP_EXTERNAL ? 0 : record.to, record.count);
	return NULL;
}

static struct mp_error *put_run(struct mp_buffer *out, struct mp_count run)
{
	MP_TRY(put_record(out, 'F', run));
	mp_put_char(out, '\n');
	return NULL;
}

// The call that a branch comes back from, or 0. One that never returns may stand right before the next function.
static uint64_t call_returned_from(const struct mp_code *code, const struct mp_count *branch)
{
	if (branch->from != MP_EXTERNAL && mp_code_at(code, branch->from).flow != MP_FLOW_RETURN)
		return 0;
	size_t symbol = mp_first_symbol_from(code->symbols, branch->to);
	for (; symbol < code->symbols->count && code->symbols->items[symbol].address == branch->to; symbol++)
		if (code->symbols->items[symbol].is_function)
			return 0;
	return mp_code_call_site(code, branch->to);
}

static uint64_t count_of(const struct mp_count_table *table, const struct mp_count *wanted)
{
	size_t at = MP_COUNT_LEADING(count, &table->list,
								 count->from != wanted->from ? count->from < wanted->from : count->to < wanted->to);
	const struct mp_count *found = at < table->list.count ? &table->list.items[at] : NULL;
	return found && found->from == wanted->from && found->to == wanted->to ? found->count : 0;
}

struct mp_error *mp_bolt_write(struct mp_buffer *out, const struct mp_counters *counters, const struct mp_code *code)
{
	MP_EACH(branch, &counters->branches.list) {
		// BOLT ignores returns. Where a call ends a block, it needs the edge from there to the next.
		uint64_t call = call_returned_from(code, branch);
		if (call) {
			MP_TRY(put_run(out, (struct mp_count){call, branch->to, branch->count}));
			continue;
		}
		MP_TRY(put_record(out, 'B', *branch));
		mp_printf(out, " %" PRIu64 "\n", MP_MIN(count_of(&counters->mispredictions, branch), branch->count));
	}
	MP_EACH(range, &counters->ranges.list)
		MP_TRY(put_run(out, *range));
	return NULL;
}
