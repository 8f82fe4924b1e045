#include "edit/name_filter.h"

#include "model/sample/context_text.h"
#include "model/sample/order.h"
#include "model/sample/rewrite.h"

struct mp_error *mp_compile_name_pattern(struct mp_name_pattern *pattern, const char *option, const char *text)
{
	if (!text || !*text)
		return NULL;
	*pattern = (struct mp_name_pattern){option, text, mp_guid(mp_str(text))};
	// No expression starts like a name that MSVC has mangled, so that is taken as it stands.
	if (*text == '?')
		return NULL;
	int failure = regcomp(&pattern->expression, text, REG_EXTENDED | REG_NOSUB);
	pattern->is_compiled = !failure;
	if (!failure)
		return NULL;
	char cause[80];
	regerror(failure, &pattern->expression, cause, sizeof(cause));
	return mp_refuse("%s takes a POSIX extended regular expression, and '%s' is none (%s); write .* for any text",
					 option, text, cause);
}

struct sifting {
	const struct mp_profile *profile;
	struct mp_buffer heading;
	struct mp_keys dropped; // by context
	bool has_hashes, has_met_unwanted, has_met_whole_name;
};

static void sifting_deinit(struct sifting *sifting)
{
	mp_buffer_deinit(&sifting->heading);
	mp_keys_deinit(&sifting->dropped);
}

static struct mp_error *spell_heading(struct sifting *sifting, struct mp_stack path)
{
	const struct mp_profile *profile = sifting->profile;
	sifting->heading.size = 0;
	for (size_t level = path.depth; level-- > 0;) {
		const struct mp_frame *frame = mp_frame_of(&profile->stacks, path.frames[level]);
		sifting->has_hashes |= !mp_sample_name(&profile->names, frame->function).size;
		mp_put_context_frame(&sifting->heading, &profile->names, frame, level == 0);
	}
	return mp_buffer_error(&sifting->heading);
}

static bool matches(struct sifting *sifting, const struct mp_name_pattern *pattern, struct mp_stack path)
{
	const struct mp_profile *profile = sifting->profile;
	for (size_t level = 0; level < path.depth; level++) {
		if (mp_frame_of(&profile->stacks, path.frames[level])->function == pattern->guid &&
			!mp_sample_name(&profile->names, pattern->guid).size) {
			sifting->has_met_whole_name = true;
			return true;
		}
	}
	const char *heading = mp_buffer_text(&sifting->heading);
	return pattern->is_compiled ? regexec(&pattern->expression, heading, 0, NULL, 0) == 0
								: strstr(heading, pattern->text) != NULL;
}

static bool keeps_root(const void *dropped, const struct mp_sample_node *root)
{
	return mp_keys_find(dropped, root->context) == MP_NO_ID;
}

struct mp_error *mp_filter_by_name(struct mp_profile *profile, const struct mp_name_filter *filter, struct mp_log *log)
{
	const struct mp_name_pattern *wanted = &filter->wanted, *unwanted = &filter->unwanted;
	if (!wanted->text && !unwanted->text)
		return NULL;
	MP_AUTO(sifting) sifting = {profile};
	MP_EACH(root, &profile->samples.roots) {
		struct mp_stack path = mp_stack_of(&profile->stacks, (*root)->context);
		MP_TRY(spell_heading(&sifting, path));
		bool is_unwanted = unwanted->text && matches(&sifting, unwanted, path);
		sifting.has_met_unwanted |= is_unwanted;
		if (is_unwanted || (wanted->text && !matches(&sifting, wanted, path)))
			MP_TRY(mp_keys_add(&sifting.dropped, (*root)->context, NULL));
	}
	if (sifting.has_hashes && !sifting.has_met_whole_name)
		MP_TRY(mp_warn(log, MP_RULE_NO_NAMES, MP_NOWHERE,
					   "the profile knows functions only by their MD5, so an expression cannot see their names; give "
					   "one whole name, or the binaries that were profiled with --binary"));
	else if (unwanted->text && !sifting.has_met_unwanted)
		MP_TRY(mp_warn(log, MP_RULE_UNUSED_OPTION, MP_NOWHERE,
					   "%s matches nothing; it sees mangled names, and no inlinees", unwanted->option));
	return mp_rewrite_samples(profile, &(struct mp_sample_rewrite){NULL, &sifting.dropped, keeps_root});
}

void mp_name_filter_deinit(struct mp_name_filter *filter)
{
	if (filter->wanted.is_compiled)
		regfree(&filter->wanted.expression);
	if (filter->unwanted.is_compiled)
		regfree(&filter->unwanted.expression);
}
