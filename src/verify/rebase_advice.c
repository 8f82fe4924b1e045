// The command that carries a stale profile over to the build that it was held against.
#include "base/escape.h"
#include "verify/checks.h"

// A path that starts like an option or a file of arguments would be taken for one.
static void put_path(struct mp_buffer *out, const char *option, const char *path)
{
	mp_printf(out, " %s%s%s", option, *option ? " " : "", path[0] == '-' || path[0] == '@' ? "./" : "");
	mp_put_shell_word(out, mp_str(path));
}

static void put_build(struct mp_buffer *out, const struct mp_build *build, const char *binary_option,
					  const char *source_option)
{
	MP_EACH(path, &build->binaries->given)
		put_path(out, binary_option, *path);
	if (source_option && build->sources.directory)
		put_path(out, source_option, build->sources.directory);
}

// The control flow of a function has changed with its checksum, so only a rename can be made up for.
static bool may_help(const struct mp_verdict *verdict)
{
	MP_EACH(stale, &verdict->freshness.functions)
		if (stale->cause != MP_FRAME_CHECKSUM_CHANGED)
			return true;
	return false;
}

struct mp_error *mp_put_remedy_for_staleness(struct mp_buffer *out, const struct mp_verdict *verdict,
											 const struct mp_builds *builds)
{
	bool is_by_lines = verdict->view.kind->is_sampled && !verdict->view.has_probes;
	MP_AUTO(mp_buffer) output = {0};
	mp_put_text(out, "profile the current build");
	if (!may_help(verdict))
		return mp_buffer_error(out);
	if (!verdict->path) {
		mp_put_text(out, ", or rebase this profile");
		return mp_buffer_error(out);
	}
	mp_put_text(out, ", or run: mpconv rebase");
	put_path(out, "", verdict->path);
	put_build(out, &builds->after, "--binary", is_by_lines ? "--source" : NULL);
	if (is_by_lines && mp_is_given(&builds->before))
		put_build(out, &builds->before, "--before-binary", "--before-source");
	else if (is_by_lines)
		mp_put_text(out, " --before-binary PROFILED_PROGRAM");
	MP_EACH(directory, &builds->after.binaries->debug_dirs)
		put_path(out, "--debug-dir", *directory);
	mp_printf(&output, "rebased-%s", mp_base_name(mp_str(verdict->path)).data);
	put_path(out, "-o", mp_buffer_text(&output));
	return output.failure ? mp_out_of_memory() : mp_buffer_error(out);
}
