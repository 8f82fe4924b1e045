#include "profgen/booking.h"

static void note_address_without_source(struct mp_books *books, uint64_t address)
{
	if (address && (!books->address_without_source || address < books->address_without_source))
		books->address_without_source = address;
}

void mp_book_lines(struct mp_books *books, const struct mp_stretch *stretch, bool has_source)
{
	mp_book(books, has_source ? MP_RANGE_USED : MP_RANGE_WITHOUT_SOURCE, stretch->starts);
	if (!has_source && stretch->starts)
		note_address_without_source(books, stretch->first);
}

void mp_book_probes(struct mp_books *books, const struct mp_program *program, const struct mp_stretch *stretch,
					struct mp_probe_run run)
{
	enum mp_booked_fate fate = MP_RANGE_USED;
	if (stretch->starts && !run.count) {
		const struct mp_function_range *range = mp_range_at(&program->regions, stretch->first);
		if (!range || !range->has_probes)
			fate = range && range->lacks_descriptor ? MP_RANGE_WITHOUT_DESCRIPTOR : MP_RANGE_WITHOUT_PROBES;
	}
	mp_book(books, fate, stretch->starts);
}

void mp_book_branch(struct mp_books *books, const struct mp_program *program, const struct mp_count *branch,
					bool is_counted)
{
	enum mp_booked_fate fate = MP_BRANCH_USED;
	if (!is_counted)
		fate = mp_code_at(&program->code, branch->from).flow == MP_FLOW_CALL ? MP_CALL_UNDESCRIBED : MP_BRANCH_NO_CALL;
	mp_book(books, fate, branch->count);
}

void mp_add_bookings(struct mp_books *books, const struct mp_books *part)
{
	for (enum mp_booked_fate fate = 0; fate < MP_FATE_COUNT; fate++)
		mp_book(books, fate, part->fates[fate]);
	note_address_without_source(books, part->address_without_source);
}
