#include "base/directory.h"

#include <errno.h>
#include <fts.h>
#include <string.h>

static struct mp_error *visit_entries(FTS *walk, enum mp_file_choice choice, mp_file_visitor *visit, void *context)
{
	bool is_strict = choice == MP_VISIBLE_FILES;
	for (FTSENT *entry; (errno = 0, entry = fts_read(walk));) {
		bool is_unreadable = entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR || entry->fts_info == FTS_NS;
		if (is_strict && entry->fts_level > 0 && entry->fts_name[0] == '.')
			fts_set(walk, entry, FTS_SKIP);
		else if (is_unreadable && (is_strict || entry->fts_level == 0))
			return mp_fail_errno(entry->fts_path, "read", entry->fts_errno);
		else if (entry->fts_info == FTS_F || (is_strict && entry->fts_info == FTS_SLNONE))
			MP_TRY(visit(context, entry->fts_path));
	}
	return errno ? mp_fail_errno(NULL, "list a directory", errno) : NULL;
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
	return strcmp((*a)->fts_name, (*b)->fts_name);
}

struct mp_error *mp_each_file_below(const char *directory, enum mp_file_choice choice, mp_file_visitor *visit,
									void *context)
{
	FTS *walk = fts_open((char *[]){(char *)directory, NULL}, FTS_LOGICAL | FTS_NOCHDIR, by_name);
	if (!walk)
		return mp_fail_errno(directory, "read", errno);
	struct mp_error *error = visit_entries(walk, choice, visit, context);
	fts_close(walk);
	return error;
}
