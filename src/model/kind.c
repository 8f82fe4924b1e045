#include "model/kind.h"

static const struct {
	const char *noun, *remedy;
} traits[MP_TRAITS] = {
	[MP_BRANCHES] = {"branch stacks", ""},
	[MP_CONTEXTS] = {"calling contexts", ", which profgen makes of recordings with --ignore-stack-samples"},
	[MP_PROBES] = {"pseudo-probes",
				   ", from programs that are all built with -fpseudo-probe-for-profiling or all without"},
};

const char *mp_content_noun(enum mp_content content)
{
	static const char *const nouns[] = {[MP_HOLDS_NOTHING] = "no profile",
										[MP_HOLDS_HEAP] = "a heap profile",
										[MP_HOLDS_SAMPLES] = "a sample profile",
										[MP_HOLDS_RECORDING] = "a perf recording",
										[MP_HOLDS_COUNTERS] = "an unsymbolized profile",
										[MP_HOLDS_EDGES] = "a profile for BOLT",
										[MP_HOLDS_VIEW] = "an export",
										[MP_HOLDS_REPORT] = "a report"};
	return nouns[content];
}

static const char *name_of(const char *path)
{
	return path ? path : "the first";
}

static struct mp_error *agree_on_event(struct mp_common_kind *common, const struct mp_sampled_event *event,
									   const char *path)
{
	struct mp_sampled_event *known = &common->kind.event;
	if (!known->kind) {
		*known = *event;
		common->path_with_event = path;
	}
	if (!event->kind || event->kind == known->kind)
		return NULL;
	return mp_fail_as(MP_MISMATCH, MP_FILE(path),
					  "%s has samples of %s, and %s has %s, which do not add up or compare; give recordings of one "
					  "event, or choose it with --event",
					  path ? "this" : "one input", event->name, name_of(common->path_with_event), known->name);
}

struct mp_error *mp_agree_on_kind(struct mp_common_kind *common, struct mp_kind kind, const char *path)
{
	enum mp_content known = common->kind.content;
	const char *subject = path ? "this" : "one input";
	if (known && known != kind.content) {
		bool are_of_cpu = known != MP_HOLDS_HEAP && kind.content != MP_HOLDS_HEAP;
		return mp_fail_as(MP_MISMATCH, MP_FILE(path), "%s is %s, and %s is %s; give inputs of one kind%s", subject,
						  mp_content_noun(kind.content), name_of(common->path), mp_content_noun(known),
						  are_of_cpu ? ", such as the sample profiles that 'mpconv profgen' makes" : "");
	}
	if (!known)
		*common = (struct mp_common_kind){{kind.content}, path};
	for (enum mp_trait trait = 0; trait < MP_TRAITS; trait++) {
		enum mp_presence *has = &common->kind.has[trait];
		if (*has && kind.has[trait] && *has != kind.has[trait])
			return mp_fail_as(MP_MISMATCH, MP_FILE(path), "%s has %s%s, and %s has %s; give inputs of one kind%s",
							  subject, *has == MP_WITH ? "no " : "", traits[trait].noun,
							  name_of(common->path_with[trait]), *has == MP_WITH ? "them" : "none",
							  traits[trait].remedy);
		if (!*has) {
			*has = kind.has[trait];
			common->path_with[trait] = path;
		}
	}
	return agree_on_event(common, &kind.event, path);
}

bool mp_is_known_kind(const struct mp_common_kind *common, struct mp_kind kind)
{
	const struct mp_kind *known = &common->kind;
	for (enum mp_trait trait = 0; trait < MP_TRAITS; trait++)
		if (kind.has[trait] && kind.has[trait] != known->has[trait])
			return false;
	return kind.content == known->content && (!kind.event.kind || kind.event.kind == known->event.kind);
}

struct mp_error *mp_check_comparable(struct mp_kind before, struct mp_kind after)
{
	return mp_agree_on_kind(&(struct mp_common_kind){before}, after, NULL);
}
