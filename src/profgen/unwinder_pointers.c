// Where calls through pointers lead, as the call stacks of samples without branch stacks show it.
#include "profgen/unwinder.h"

static struct mp_error *site_of_frame(struct mp_unwinder *unwinder, uint64_t frame, mp_site_id *site)
{
	return mp_site_at(&unwinder->code, mp_translate(&unwinder->translator, frame), site);
}

struct mp_error *mp_count_pointer_calls(struct mp_unwinder *unwinder, const struct mp_perf_sample *sample,
										uint64_t weight)
{
	const struct mp_code *code = &unwinder->unwinding->shared.program->code;
	mp_site_id callee = MP_EXTERNAL_SITE;
	for (size_t i = 0; i < sample->depth; i++) {
		mp_site_id site;
		MP_TRY(site_of_frame(unwinder, sample->frames[i], &site));
		if (i == 0 || i == sample->kernel_depth) {
			callee = site;
			continue;
		}
		MP_TRY(mp_call_site_of(&unwinder->code, site, &site));
		// What is no return address was not found by frame pointers, and nor is anything after it.
		if (site == MP_NO_CALL_SITE)
			break;
		const struct mp_code_site *sites = unwinder->code.sites.items;
		uint64_t entry = sites[site].calls_pointer ? mp_code_entry_of_frame(code, sites[callee].address) : 0;
		if (entry) {
			mp_book_settled(&unwinder->outcomes.books, MP_BRANCH_USED, weight);
			MP_TRY(mp_count_table_add(&unwinder->pointer_calls, (struct mp_count){sites[site].address, entry, weight}));
		}
		callee = site;
	}
	return NULL;
}
