#include "formats/sample_text/names.h"

#include "base/compress.h"
#include "formats/sample_text/words.h"
#include "model/sample/context_text.h"
#include "model/sample/nodes.h"
#include "model/sample/order.h"

// Each of these takes a name that is not empty.
typedef bool name_test(struct mp_str name);

// A heading may be the start of the file, where a byte-order mark or a magic number means another encoding or format.
static bool fits_heading(struct mp_str name)
{
	enum { BYTE_ORDER_MARK = 0xfeff };
	uint32_t first;
	return mp_codec_of(name) == MP_UNCOMPRESSED && mp_utf8_decode(name, &first) && first != BYTE_ORDER_MARK &&
		   first != '#' && first != '[';
}

static bool fits_inlinee(struct mp_str name)
{
	return !mp_starts_with_count(name) && !mp_str_starts(name, "vtables ");
}

// A colon and digits end a callee if a blank follows them.
static bool fits_callee(struct mp_str name)
{
	struct mp_str start, digits;
	return !mp_cut_first_callee(&name, &start, &digits) || !name.size;
}

static struct mp_error *check(const struct mp_names *names, uint64_t function, name_test *fits, const char *role)
{
	struct mp_str name = mp_sample_name(names, function);
	if (!name.size || (mp_name_fits_text(name) && fits(name)))
		return NULL;
	return mp_fail(MP_NOWHERE,
				   "text cannot hold the name '%.*s' for %s, since it would read back as something else; "
				   "write extbinary instead",
				   MP_SHOW(name), role);
}

static struct mp_error *check_heading(const struct mp_profile *profile, const struct mp_sample_node *node)
{
	if (!profile->samples.has_contexts)
		return check(&profile->names, node->function, fits_heading, "a function");
	struct mp_stack context = mp_stack_of(&profile->stacks, node->context);
	for (size_t level = 0; level < context.depth; level++)
		MP_TRY(check(&profile->names, mp_frame_of(&profile->stacks, context.frames[level])->function,
					 level ? mp_name_fits_caller : mp_name_fits_leaf, "a frame of a context"));
	return NULL;
}

static struct mp_error *check_node(const struct mp_profile *profile, const struct mp_sample_node *node)
{
	const struct mp_names *names = &profile->names;
	MP_TRY(node->context == MP_NO_ID ? check(names, node->function, fits_inlinee, "an inlinee")
									 : check_heading(profile, node));
	MP_EACH(target, &node->targets)
		MP_TRY(check(names, target->function, fits_callee, "a call target"));
	if (node->vtables)
		MP_EACH(vtable, node->vtables)
			MP_TRY(check(names, vtable->function, fits_callee, "a vtable"));
	return NULL;
}

// Then it does not matter where each is used.
static bool all_fit_every_role(const struct mp_names *names)
{
	MP_EACH(function, &names->functions) {
		struct mp_str name = function->name;
		if (!mp_name_fits_anywhere(name) && !(mp_name_fits_text(name) && fits_heading(name) && fits_inlinee(name) &&
											  fits_callee(name) && mp_name_fits_leaf(name)))
			return false;
	}
	return true;
}

struct mp_error *mp_check_names_for_text(const struct mp_profile *profile)
{
	if (all_fit_every_role(&profile->names))
		return NULL;
	MP_AUTO_FREE mp_sample_nodes nodes = {0};
	MP_TRY(mp_list_sample_nodes(&profile->samples, &nodes));
	MP_EACH(node, &nodes)
		MP_TRY(check_node(profile, *node));
	return NULL;
}
