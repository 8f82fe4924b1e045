#include "profgen/booking.h"

void mp_book_lines(struct mp_program *program, const struct mp_stretch *stretch, bool has_source)
{
	struct mp_books *books = &program->books;
	mp_book(books, has_source ? MP_RANGE_USED : MP_RANGE_WITHOUT_SOURCE, stretch->starts);
	if (!has_source && stretch->starts &&
		(!books->address_without_source || stretch->first < books->address_without_source))
		books->address_without_source = stretch->first;
}

void mp_book_probes(struct mp_program *program, const struct mp_stretch *stretch, struct mp_probe_run run)
{
	enum mp_fate fate = MP_RANGE_USED;
	if (stretch->starts && !run.count) {
		const struct mp_function_range *range = mp_function_range_at(&program->functions, stretch->first);
		if (!range || !range->has_probes)
			fate = range && range->lacks_descriptor ? MP_RANGE_WITHOUT_DESCRIPTOR : MP_RANGE_WITHOUT_PROBES;
	}
	mp_book(&program->books, fate, stretch->starts);
}

void mp_book_branch(struct mp_program *program, const struct mp_count *branch, bool is_counted)
{
	enum mp_fate fate = MP_BRANCH_USED;
	if (!is_counted)
		fate = mp_code_at(&program->code, branch->from).flow == MP_FLOW_CALL ? MP_CALL_UNDESCRIBED : MP_BRANCH_NO_CALL;
	mp_book(&program->books, fate, branch->count);
}
