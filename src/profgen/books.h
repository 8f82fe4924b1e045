// What became of all that went into a profile. Each ledger is told separately what came in and what each part's fate
// was, so a step that loses something unnoticed leaves it out of balance.
#ifndef MP_PROFGEN_BOOKS_H
#define MP_PROFGEN_BOOKS_H

#include "base/log.h"
#include "model/tallies.h"

enum mp_ledger { MP_OF_SAMPLES, MP_OF_RANGES, MP_OF_BRANCHES, MP_OF_COUNTS, MP_LEDGER_COUNT };

enum mp_booked_fate {
	MP_SAMPLE_USED,
	MP_SAMPLE_OUTSIDE,
	MP_SAMPLE_WITHOUT_BRANCHES,
	MP_SAMPLE_IN_PROLOGUE,

	MP_RANGE_USED,
	MP_RANGE_ELSEWHERE, // in other binaries, or after the newest branch, where it has no end
	MP_RANGE_HALF_OUTSIDE,
	MP_RANGE_IMPOSSIBLE,
	MP_RANGE_WITHOUT_SOURCE,
	MP_RANGE_WITHOUT_PROBES,
	MP_RANGE_WITHOUT_DESCRIPTOR,
	MP_RANGE_UNDER_UNKNOWN_CALLER,

	MP_BRANCH_USED,
	MP_BRANCH_NO_CALL, // of this binary's code; of other branches a profile holds only the ranges between them
	MP_CALL_UNDESCRIBED,

	// The totals of a generated profile, through the steps that finish it.
	MP_COUNT_KEPT,
	MP_COUNT_NESTED, // of a call that is now an inlinee
	MP_COUNT_COLD,
	MP_COUNT_OF_INITIALIZER,
	MP_COUNT_LOST_IN_RECURSION,

	MP_FATE_COUNT
};

/** Sums saturate, which keeps a balance. */
struct mp_books {
	uint64_t came_in[MP_LEDGER_COUNT];
	uint64_t fates[MP_FATE_COUNT];
	struct mp_tallies outside;       // the modules of the samples outside the binary, where known
	uint64_t address_without_source; // the lowest, or 0
	uint64_t samples_taken;          // those that were used, whatever their weights
	bool ranges_are_samples;         // as they are without branch stacks
};

static inline void mp_book_in(struct mp_books *books, enum mp_ledger ledger, uint64_t count)
{
	books->came_in[ledger] = mp_saturating_add(books->came_in[ledger], count);
}

static inline void mp_book(struct mp_books *books, enum mp_booked_fate fate, uint64_t count)
{
	books->fates[fate] = mp_saturating_add(books->fates[fate], count);
}

static inline void mp_book_taken(struct mp_books *books, uint64_t samples)
{
	books->samples_taken = mp_saturating_add(books->samples_taken, samples);
}

enum mp_ledger mp_ledger_of(enum mp_booked_fate fate);

/** For what comes in with its fate already known. */
static inline void mp_book_settled(struct mp_books *books, enum mp_booked_fate fate, uint64_t count)
{
	mp_book_in(books, mp_ledger_of(fate), count);
	mp_book(books, fate, count);
}

MP_MUST_USE struct mp_error *mp_books_check(const struct mp_books *books);
/** Checks the balance, and reports what was left out. Fails if nothing had the fate `wanted`. */
MP_MUST_USE struct mp_error *mp_books_close(struct mp_books *books, enum mp_booked_fate wanted, struct mp_log *log);
void mp_books_deinit(struct mp_books *books);

#endif
