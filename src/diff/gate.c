#include "diff/gate.h"

const char *mp_condition_name(unsigned condition)
{
	return condition == MP_ON_TOTAL    ? "total"
		   : condition == MP_ON_BUDGET ? "budget"
									   : mp_change_kind_name((enum mp_change_kind)condition);
}

struct mp_error *mp_ask_conditions(struct mp_gate *gate, const char *words)
{
	struct mp_str rest = mp_str(words);
	do {
		struct mp_str word = mp_str_trim(mp_str_split(&rest, ','));
		unsigned named = 0;
		for (unsigned condition = 0; condition <= MP_ON_TOTAL; condition++)
			if (mp_str_is(word, mp_condition_name(condition)) || mp_str_is(word, "any"))
				named |= 1U << condition;
		if (!named)
			return mp_refuse("--fail-on does not know '%.*s'; use any, or some of grown, shrunk, new, removed, "
							 "retained, flipped and total",
							 MP_SHOW(word));
		gate->asked |= named;
		gate->named |= mp_str_is(word, "any") ? 0 : named;
	} while (rest.size);
	return NULL;
}

// A recording names code that is in no known binary after its file, as in "[app]". The kernel's own names, such as
// "[vdso]", are no files.
static bool is_bare_file(const struct mp_label *label)
{
	return mp_str_starts(label->symbol, "[") && label->module.size && !mp_str_starts(label->module, "[");
}

// The samples in files of the user's that have no function at all must not outweigh those in the user's functions.
static struct mp_error *check_functions_are_known(const struct mp_view *view, enum mp_side side, const char *name)
{
	MP_AUTO(mp_strings) named_modules = {0};
	MP_EACH(label, &view->functions.list)
		if (!is_bare_file(label))
			MP_TRY(mp_strings_add(&named_modules, label->module, &(mp_string_id){0}));
	uint64_t known = 0, unknown = 0, most = 0;
	struct mp_str heaviest = {0};
	for (mp_context_id context = 0; context < mp_context_count(view); context++) {
		struct mp_stack stack = mp_context_stack(view, context);
		uint64_t weight = mp_context_value(view, context, MP_WEIGHT);
		const struct mp_label *label =
			stack.depth ? mp_frame_label(view, stack.frames[mp_context_head(view, context)]) : NULL;
		if (!label || label->owner != MP_OWN_CODE || mp_str_starts(label->module, "["))
			continue;
		bool is_unknown = is_bare_file(label) && mp_strings_find(&named_modules, label->module) == MP_NO_ID;
		*(is_unknown ? &unknown : &known) += weight;
		if (is_unknown && weight > most) {
			most = weight;
			heaviest = label->module;
		}
	}
	if (unknown <= known)
		return NULL;
	return mp_fail_as(MP_MISMATCH, MP_FILE(name),
					  "%s of its samples are known only by their file, such as %.*s, so the gate could not see which "
					  "function changed; give that binary with --%s-binary, or pass it over with --library",
					  mp_share(unknown, view->totals[MP_WEIGHT]).text, MP_SHOW(heaviest),
					  side == MP_BEFORE ? "before" : "after");
}

struct mp_error *mp_check_measurable(const struct mp_runs *runs, enum mp_quantity quantity, enum mp_side side,
									 const char *name)
{
	const struct mp_view *view = &runs->view;
	size_t value = mp_value_of(view->kind, quantity);
	if (!view->totals[value])
		return mp_fail_as(
			MP_MISMATCH, MP_FILE(name),
			"it has no %s, so the gate has nothing to compare; check the step that profiles the %s release",
			view->kind->values[value].name, side == MP_BEFORE ? "earlier" : "new");
	if (!view->kind->is_sampled && runs->fewest_events == 0 && view->totals[mp_value_of(view->kind, MP_OF_EVENTS)])
		return mp_fail_as(
			MP_MISMATCH, MP_FILE(runs->leanest),
			"it has no allocations, unlike the other runs of its side, and would lower their mean; check the "
			"step that made it, or remove it");
	return view->kind->content == MP_HOLDS_RECORDING ? check_functions_are_known(view, side, name) : NULL;
}

// NULL if the condition can be found.
static const char *obstacle_to(const struct mp_diff *diff, unsigned condition)
{
	if (condition == MP_ON_TOTAL && diff->options.normalizes)
		return "totals are not compared with --normalize or for CPU profiles";
	if ((condition == MP_FLIPPED || condition == MP_RETAINED) && !mp_compares_lifetimes(diff))
		return "that needs heap profiles with lifetimes on both sides";
	return NULL;
}

struct mp_error *mp_close_gate(struct mp_gate *gate, const struct mp_diff *diff, struct mp_log *log)
{
	unsigned possible = 0;
	for (unsigned condition = 0; condition <= MP_ON_TOTAL; condition++)
		possible |= (unsigned)!obstacle_to(diff, condition) << condition;
	if (gate->asked && !(gate->asked & possible)) {
		unsigned first = (unsigned)__builtin_ctz(gate->asked);
		return mp_refuse("--fail-on %s could never fail, since %s; use --fail-on grown,new", mp_condition_name(first),
						 obstacle_to(diff, first));
	}
	for (unsigned condition = 0; condition <= MP_ON_TOTAL; condition++)
		if ((gate->named & ~possible) >> condition & 1)
			MP_TRY(mp_warn(log, MP_RULE_UNUSED_OPTION, MP_NOWHERE, "--fail-on %s has no effect, since %s; leave it out",
						   mp_condition_name(condition), obstacle_to(diff, condition)));
	unsigned found = (unsigned)diff->total_grew << MP_ON_TOTAL;
	MP_EACH(change, &diff->changes)
		found |= (unsigned)!change->budget << change->kind;
	MP_EACH(spent, &diff->spending)
		found |= (unsigned)!spent->is_ok << MP_ON_BUDGET;
	gate->asked &= possible;
	gate->asked |= (unsigned)(diff->options.budgets != NULL) << MP_ON_BUDGET;
	gate->failed = found & gate->asked;
	return NULL;
}
