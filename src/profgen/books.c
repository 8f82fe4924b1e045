#include "profgen/books.h"

#include "base/buffer.h"
#include "base/units.h"
#include "model/account.h"

#include <inttypes.h>

enum { LISTED_MODULES = 4 };

static const char *const units[MP_LEDGER_COUNT] = {"samples", "ranges", "calls", "counts"};
static const char *const steps[MP_LEDGER_COUNT] = {"reading samples", "counting ranges", "counting calls",
												   "finishing the profile"};

static const struct {
	enum mp_ledger ledger;
	const char *reason; // NULL for what is not left out
	const char *remedy;
	bool is_foreign; // it was never meant for this profile, so shares are reckoned without it
} fates[MP_FATE_COUNT] = {
	[MP_SAMPLE_USED] = {MP_OF_SAMPLES},
	[MP_SAMPLE_OUTSIDE] = {MP_OF_SAMPLES, "outside the binary's code"},
	[MP_SAMPLE_WITHOUT_BRANCHES] = {MP_OF_SAMPLES, "with an empty branch stack"},
	[MP_SAMPLE_IN_PROLOGUE] = {MP_OF_SAMPLES, "in a prologue or epilogue, under --like-llvm"},
	[MP_RANGE_USED] = {MP_OF_RANGES},
	[MP_RANGE_ELSEWHERE] = {MP_OF_RANGES, .is_foreign = true},
	[MP_RANGE_HALF_OUTSIDE] = {MP_OF_RANGES, "with one end outside the binary's code"},
	[MP_RANGE_IMPOSSIBLE] = {MP_OF_RANGES, "that cannot have run, where branch entries were dropped or repeated"},
	[MP_RANGE_WITHOUT_SOURCE] = {MP_OF_RANGES, "in code with no debug information", "build that code with -g"},
	[MP_RANGE_WITHOUT_PROBES] = {MP_OF_RANGES, "in code with no probes",
								 "build that code with -fpseudo-probe-for-profiling"},
	[MP_RANGE_WITHOUT_DESCRIPTOR] = {MP_OF_RANGES, "in functions whose probes have no descriptor",
									 "build without partial inlining, or pass --use-dwarf-correlation"},
	[MP_RANGE_UNDER_UNKNOWN_CALLER] = {MP_OF_RANGES, "below a caller with no debug information",
									   "leave out --like-llvm"},
	[MP_BRANCH_USED] = {MP_OF_BRANCHES},
	[MP_BRANCH_NO_CALL] = {MP_OF_BRANCHES, .is_foreign = true},
	[MP_CALL_UNDESCRIBED] = {MP_OF_BRANCHES, "to or from code that the binary does not describe"},
	[MP_COUNT_KEPT] = {MP_OF_COUNTS},
	[MP_COUNT_NESTED] = {MP_OF_COUNTS},
	[MP_COUNT_COLD] = {MP_OF_COUNTS, "trimmed as cold"},
	[MP_COUNT_OF_INITIALIZER] = {MP_OF_COUNTS, "in initializers whose names every source file shares"},
	[MP_COUNT_LOST_IN_RECURSION] = {MP_OF_COUNTS, "in recursive call paths", "leave out --like-llvm"},
};

enum mp_ledger mp_ledger_of(enum mp_booked_fate fate)
{
	return fates[fate].ledger;
}

struct mp_error *mp_books_check(const struct mp_books *books)
{
	uint64_t went_out[MP_LEDGER_COUNT] = {0};
	for (enum mp_booked_fate fate = 0; fate < MP_FATE_COUNT; fate++)
		went_out[fates[fate].ledger] = mp_saturating_add(went_out[fates[fate].ledger], books->fates[fate]);
	for (enum mp_ledger ledger = 0; ledger < MP_LEDGER_COUNT; ledger++)
		MP_TRY(mp_check_balance(books->came_in[ledger], went_out[ledger], steps[ledger]));
	return NULL;
}

static void put_modules(struct mp_buffer *out, const struct mp_tallies *modules)
{
	for (size_t i = 0; i < MP_MIN(modules->list.count, LISTED_MODULES); i++)
		mp_printf(out, "%s%s in %.*s", i ? ", " : " (", mp_amount(MP_UNIT_COUNT, modules->list.items[i].weight).text,
				  MP_SHOW(modules->list.items[i].name));
	if (modules->list.count)
		mp_put_text(out, modules->list.count > LISTED_MODULES ? ", ...)" : ")");
}

// Every program has a little code that cannot be described, in what the C library adds for start-up. So only a loss
// of a hundredth or more gets its remedy.
static void put_ledger(struct mp_buffer *out, struct mp_buffer *remedies, const struct mp_books *books,
					   enum mp_ledger ledger)
{
	uint64_t whole = 0, left_out = 0;
	for (enum mp_booked_fate fate = 0; fate < MP_FATE_COUNT; fate++) {
		uint64_t count = fates[fate].ledger == ledger && !fates[fate].is_foreign ? books->fates[fate] : 0;
		whole = mp_saturating_add(whole, count);
		left_out = mp_saturating_add(left_out, fates[fate].reason ? count : 0);
	}
	if (!left_out)
		return;
	mp_printf(out, "%s%s of %s %s (%s)", out->size ? "; " : "", mp_amount(MP_UNIT_COUNT, left_out).text,
			  mp_amount(MP_UNIT_COUNT, whole).text,
			  ledger == MP_OF_RANGES && books->ranges_are_samples ? "samples in the binary" : units[ledger],
			  mp_share(left_out, whole).text);
	const char *joint = ": ";
	for (enum mp_booked_fate fate = 0; fate < MP_FATE_COUNT; fate++) {
		if (fates[fate].ledger != ledger || !fates[fate].reason || !books->fates[fate])
			continue;
		mp_printf(out, "%s%s %s", joint, mp_amount(MP_UNIT_COUNT, books->fates[fate]).text, fates[fate].reason);
		joint = ", ";
		if (fate == MP_SAMPLE_OUTSIDE)
			put_modules(out, &books->outside);
		if (fate == MP_RANGE_WITHOUT_SOURCE)
			mp_printf(out, " (such as 0x%" PRIx64 ")", books->address_without_source);
		if (fates[fate].remedy && books->fates[fate] >= whole / 100)
			mp_printf(remedies, "; %s", fates[fate].remedy);
	}
}

struct mp_error *mp_books_close(struct mp_books *books, enum mp_booked_fate wanted, struct mp_log *log)
{
	MP_TRY(mp_books_check(books));
	MP_AUTO(mp_buffer) losses = {0};
	MP_AUTO(mp_buffer) remedies = {0};
	MP_TRY(mp_rank_tallies(&books->outside));
	for (enum mp_ledger ledger = 0; ledger < MP_LEDGER_COUNT; ledger++)
		put_ledger(&losses, &remedies, books, ledger);
	const char *lost = mp_buffer_text(&losses), *remedy = mp_buffer_text(&remedies);
	MP_TRY(mp_buffer_error(&losses));
	MP_TRY(mp_buffer_error(&remedies));

	if (books->fates[wanted])
		return *lost ? mp_report(log, *remedy ? MP_WARNING : MP_NOTE, MP_RULE_SAMPLES_LEFT_OUT, MP_NOWHERE,
								 "left out %s%s", lost, remedy)
					 : NULL;
	if (!*remedy)
		remedy = books->fates[MP_COUNT_COLD] ? "; trim less" : "; record a longer run of this binary's code";
	return mp_fail(MP_NOWHERE, "the profile would have no counts%s%s%s", *lost ? ", having left out " : "", lost,
				   remedy);
}

void mp_books_deinit(struct mp_books *books)
{
	mp_tallies_deinit(&books->outside);
}
