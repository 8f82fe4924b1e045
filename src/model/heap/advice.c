#include "model/heap/advice.h"

// Below this share of the bytes, a finding is a note and not a warning.
#define NOTABLE_PERCENT 1.0

enum {
	LISTED_MODULES = 4,
	// libstdc++ reserves up to so many bytes before the program starts, and nothing gives them a frame.
	START_UP_BYTES = 72 << 10,
	// With what libc takes for each of a hundred threads. Nobody can mend that, so it earns no warning.
	UNAVOIDABLE_BYTES = 96 << 10,
};

static void put_modules(struct mp_buffer *out, const struct mp_account *account, enum mp_topic topic)
{
	size_t count = 0;
	MP_EACH(entry, &account->entries.list) {
		if (!mp_entry_is(entry, topic) || count++ >= LISTED_MODULES)
			continue;
		struct mp_str module = entry->detail.size ? entry->detail : mp_str("unknown code");
		mp_printf(out, "%s%.*s (%s)", count > 1 ? ", " : "", MP_SHOW(module),
				  mp_amount(MP_UNIT_BYTES, entry->weight).text);
	}
	if (count > LISTED_MODULES)
		mp_printf(out, " and %zu more", count - LISTED_MODULES);
}

static void put_remedies(struct mp_buffer *out, const struct mp_account *account)
{
	if (mp_account_total(account, MP_MODULE_NOT_GIVEN)) {
		mp_put_text(out, "; stacks end in ");
		put_modules(out, account, MP_MODULE_NOT_GIVEN);
	}
	if (mp_account_total(account, MP_CODE_WITHOUT_FRAMES)) {
		mp_put_text(out, "; -gmlt -fdebug-info-for-profiling is missing from code of ");
		put_modules(out, account, MP_CODE_WITHOUT_FRAMES);
	}
	mp_put_text(out, "; for stacks that lead out of libstdc++ and other code without frame pointers, run with "
					 "MEMPROF_OPTIONS=fast_unwind_on_malloc=0, and give your own libraries with --binary");
}

static struct mp_error *advise_on_losses(const struct mp_account *account, uint64_t all, struct mp_place place,
										 struct mp_log *log)
{
	MP_AUTO(mp_buffer) advice = {0};
	uint64_t lost = mp_left_out(account) - mp_account_total(account, MP_EDITED_OUT);
	uint64_t runs = MP_MAX(account->runs, 1);
	uint64_t excess = lost - MP_MIN(lost, mp_saturating_multiply(runs, UNAVOIDABLE_BYTES));
	if (!lost)
		return NULL;
	if (lost / runs > START_UP_BYTES)
		put_remedies(&advice, account);
	else
		mp_put_text(&advice, "; that is no more than libstdc++ reserves at start-up");
	MP_TRY(mp_buffer_error(&advice));
	return mp_report(log, mp_percent(excess, all) >= NOTABLE_PERCENT ? MP_WARNING : MP_NOTE,
					 MP_RULE_BYTES_WITHOUT_FRAMES, place,
					 "%s of the allocated bytes (%s of %s) had no frame and are left out%s", mp_share(lost, all).text,
					 mp_amount(MP_UNIT_BYTES, lost).text, mp_amount(MP_UNIT_BYTES, all).text, mp_buffer_text(&advice));
}

static struct mp_error *advise_on_charges(const struct mp_account *account, uint64_t all, struct mp_place place,
										  struct mp_log *log)
{
	MP_AUTO(mp_buffer) modules = {0};
	uint64_t charged = mp_account_total(account, MP_CHARGED_TO_CALLER);
	if (!charged)
		return NULL;
	put_modules(&modules, account, MP_CHARGED_TO_CALLER);
	MP_TRY(mp_buffer_error(&modules));
	return mp_note(log, MP_RULE_CHARGED_TO_CALLERS, place,
				   "%s of the allocated bytes are charged to your calls into code without frames, in %s; give your own "
				   "libraries with --binary, built with -gmlt -fdebug-info-for-profiling",
				   mp_share(charged, all).text, mp_buffer_text(&modules));
}

struct mp_error *mp_advise_on_bytes(const struct mp_account *account, uint64_t kept, struct mp_place place,
									struct mp_log *log)
{
	uint64_t all = mp_saturating_add(kept, mp_left_out(account)), cut = mp_account_total(account, MP_OUTER_CALLERS_CUT);
	MP_TRY(advise_on_losses(account, all, place, log));
	MP_TRY(advise_on_charges(account, all, place, log));
	if (!cut)
		return NULL;
	return mp_report(
		log, mp_percent(cut, all) >= NOTABLE_PERCENT ? MP_WARNING : MP_NOTE, MP_RULE_STACKS_CUT_SHORT, place,
		"%s of the allocated bytes have stacks that stop before the start of their thread, so their outer "
		"callers are not told apart; raise malloc_context_size in MEMPROF_OPTIONS, and build with frame pointers",
		mp_share(cut, all).text);
}

struct mp_error *mp_advise_on_dumps(const struct mp_account *account, struct mp_place place, struct mp_log *log)
{
	uint64_t repeats = mp_account_total(account, MP_REPEATED_DUMP);
	if (!repeats)
		return NULL;
	return mp_warn(
		log, MP_RULE_REPEATED_DUMPS, place,
		"it holds several dumps of one process (%s after the first), and each counts again the blocks that "
		"were still alive, which cannot be told from new ones; dump once, and put dump_at_exit=0 in MEMPROF_OPTIONS",
		mp_amount(MP_UNIT_COUNT, repeats).text);
}
