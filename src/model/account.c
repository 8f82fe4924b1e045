#include "model/account.h"

#include <inttypes.h>

// The names are stored in files, and so never change.
static const struct {
	const char *name, *words;
} topics[MP_TOPICS] = {
	[MP_CHARGED_TO_CALLER] = {"charged-to-caller", "charged to the call into a module without frames"},
	[MP_OUTER_CALLERS_CUT] = {"stack-cut-short", "with stacks that lack their outer callers"},
	[MP_REPEATED_DUMP] = {"repeated-dump", "further dumps of a process, which count its live blocks again"},
	[MP_UNCOUNTED_FILE] = {"uncounted-file",
						   "of the inputs counted as one run each, which did not give their runs or losses"},
	[MP_MODULE_NOT_GIVEN] = {"module-not-given", "allocated in a module that was not given"},
	[MP_CODE_WITHOUT_FRAMES] = {"no-debug-info", "allocated in code without debug information"},
	[MP_MODULE_UNLOADED] = {"module-unloaded", "allocated in generated or unloaded code"},
	[MP_EDITED_OUT] = {"edited-out", "dropped or trimmed by an edit"},
	[MP_OTHER_EVENT] = {"other-event", "of other events"},
	[MP_OTHER_PROCESS] = {"other-process", "of other processes"},
	[MP_IN_GUEST] = {"guest", "taken in the guest of a virtual machine"},
	[MP_LOST_BY_KERNEL] = {"lost", "lost by the kernel"},
};

struct mp_error *mp_account_enter(struct mp_account *account, enum mp_topic topic, struct mp_str module,
								  uint64_t amount)
{
	return amount ? mp_add_tally(&account->entries, (struct mp_tally){mp_str(topics[topic].name), module, amount})
				  : NULL;
}

struct mp_error *mp_account_add(struct mp_account *sum, const struct mp_account *part, uint64_t weight)
{
	MP_TRY(mp_add_exactly(&sum->runs, part->runs, weight));
	MP_TRY(mp_add_exactly(&sum->timed_runs, part->timed_runs, weight));
	MP_TRY(mp_add_exactly(&sum->milliseconds, part->milliseconds, weight));
	return mp_add_tallies(&sum->entries, &part->entries, weight);
}

void mp_account_deinit(struct mp_account *account)
{
	mp_tallies_deinit(&account->entries);
	*account = (struct mp_account){0};
}

bool mp_entry_is(const struct mp_tally *entry, enum mp_topic topic)
{
	return mp_str_is(entry->name, topics[topic].name);
}

// MP_TOPICS for one that a later release wrote.
static enum mp_topic topic_of(const struct mp_tally *entry)
{
	enum mp_topic topic = 0;
	while (topic < MP_TOPICS && !mp_entry_is(entry, topic))
		topic++;
	return topic;
}

bool mp_is_left_out(const struct mp_tally *entry)
{
	return topic_of(entry) > MP_UNCOUNTED_FILE;
}

bool mp_is_remark(const struct mp_account *account, const struct mp_tally *entry)
{
	return !mp_is_left_out(entry) && (account->runs > 1 || !mp_entry_is(entry, MP_UNCOUNTED_FILE));
}

uint64_t mp_account_total(const struct mp_account *account, enum mp_topic topic)
{
	uint64_t total = 0;
	MP_EACH(entry, &account->entries.list)
		total = mp_saturating_add(total, mp_entry_is(entry, topic) ? entry->weight : 0);
	return total;
}

uint64_t mp_left_out(const struct mp_account *account)
{
	uint64_t total = 0;
	MP_EACH(entry, &account->entries.list)
		total = mp_saturating_add(total, mp_is_left_out(entry) ? entry->weight : 0);
	return total;
}

uint64_t mp_bytes_without_frames(const struct mp_account *account)
{
	return mp_left_out(account) - mp_account_total(account, MP_EDITED_OUT);
}

bool mp_account_is_whole(const struct mp_account *account)
{
	return account->runs && !mp_account_total(account, MP_UNCOUNTED_FILE);
}

bool mp_account_has_amounts(const struct mp_account *account)
{
	return account->entries.list.count > (mp_account_total(account, MP_UNCOUNTED_FILE) > 0);
}

bool mp_account_says_more(const struct mp_account *account)
{
	return account->runs > 1 || mp_account_has_amounts(account);
}

void mp_put_left_out(struct mp_buffer *out, const struct mp_account *account, enum mp_measure unit, uint64_t kept)
{
	uint64_t amount = mp_left_out(account);
	mp_printf(out, "%s (%s)", mp_amount(unit, amount).text, mp_share(amount, mp_saturating_add(amount, kept)).text);
}

void mp_put_entry(struct mp_buffer *out, const struct mp_tally *entry, enum mp_measure unit)
{
	enum mp_topic topic = topic_of(entry);
	mp_printf(
		out, "%s ",
		mp_amount(topic == MP_REPEATED_DUMP || topic == MP_UNCOUNTED_FILE ? MP_UNIT_COUNT : unit, entry->weight).text);
	mp_put_str(out, topic < MP_TOPICS ? mp_str(topics[topic].words) : entry->name);
	if (entry->detail.size)
		mp_printf(out, ": %.*s", MP_SHOW(entry->detail));
}

void mp_json_account(struct mp_json *json, const struct mp_account *account, enum mp_measure unit, uint64_t per)
{
	const char *amount = unit == MP_UNIT_BYTES ? "bytes" : "samples";
	mp_json_begin_array(json, "left_out");
	MP_EACH(entry, &account->entries.list) {
		if (!mp_is_left_out(entry))
			continue;
		mp_json_begin_object(json, NULL);
		mp_json_str(json, "reason", entry->name);
		if (entry->detail.size)
			mp_json_str(json, "module", entry->detail);
		mp_json_u64(json, amount, entry->weight / per);
		mp_json_end_object(json);
	}
	mp_json_end_array(json);
	if (unit != MP_UNIT_BYTES)
		return;
	mp_json_begin_array(json, "charged_to_callers");
	MP_EACH(entry, &account->entries.list) {
		if (!mp_entry_is(entry, MP_CHARGED_TO_CALLER))
			continue;
		mp_json_begin_object(json, NULL);
		mp_json_str(json, "module", entry->detail.size ? entry->detail : mp_str("[unknown]"));
		mp_json_u64(json, amount, entry->weight / per);
		mp_json_end_object(json);
	}
	mp_json_end_array(json);
	mp_json_u64(json, "bytes_with_cut_stacks", mp_account_total(account, MP_OUTER_CALLERS_CUT) / per);
	mp_json_u64(json, "repeated_dumps", mp_account_total(account, MP_REPEATED_DUMP));
	mp_json_u64(json, "uncounted_files", mp_account_total(account, MP_UNCOUNTED_FILE));
}

struct mp_error *mp_check_balance(uint64_t came_in, uint64_t accounted_for, const char *step)
{
	if (came_in == accounted_for)
		return NULL;
	return mp_fail_as(MP_SYSTEM_FAILURE, MP_NOWHERE,
					  "%" PRIu64 " came in, but %" PRIu64 " are accounted for after %s; this is a fault of mpconv, so "
					  "please report it",
					  came_in, accounted_for, step);
}
