// Not fts, which crashes in glibc when an allocation fails.
#include "base/directory.h"

#include "base/buffer.h"
#include "base/identity.h"
#include "base/vec.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>

struct walk {
	enum mp_file_choice choice;
	mp_file_visitor *visit;
	void *context;
};

// A directory that is being listed. A link back to one is not followed.
struct ancestor {
	struct stat status;
	const struct ancestor *parent;
};

struct listing {
	struct dirent **entries;
	int count;
};

static void listing_deinit(struct listing *listing)
{
	for (int i = 0; i < listing->count; i++)
		free(listing->entries[i]);
	free(listing->entries);
}

static int by_name(const struct dirent **a, const struct dirent **b)
{
	return strcmp((*a)->d_name, (*b)->d_name);
}

static bool is_wanted(const struct walk *walk, const char *name)
{
	return walk->choice != MP_READABLE_FILES ? name[0] != '.' : strcmp(name, ".") != 0 && strcmp(name, "..") != 0;
}

static struct mp_error *unreadable(const struct walk *walk, const char *path, const struct ancestor *parent)
{
	return walk->choice == MP_VISIBLE_FILES || !parent || errno == ENOMEM ? mp_fail_errno(path, "read", errno) : NULL;
}

static struct mp_error *visit_path(const struct walk *walk, const char *path, const struct ancestor *parent)
{
	struct ancestor self = {.parent = parent};
	bool stays_inside = walk->choice == MP_OWN_FILES && parent;
	if ((stays_inside ? lstat : stat)(path, &self.status) != 0)
		return errno == ENOENT && parent && walk->choice == MP_VISIBLE_FILES ? walk->visit(walk->context, path)
																			 : unreadable(walk, path, parent);
	if (!S_ISDIR(self.status.st_mode))
		return S_ISREG(self.status.st_mode) ? walk->visit(walk->context, path) : NULL;
	if (stays_inside && self.status.st_dev != parent->status.st_dev)
		return NULL;
	for (const struct ancestor *above = parent; above; above = above->parent)
		if (mp_same_file(&above->status, &self.status))
			return NULL;

	MP_AUTO(listing) listing = {0};
	MP_AUTO(mp_buffer) child = {0};
	listing.count = scandir(path, &listing.entries, NULL, by_name);
	if (listing.count < 0)
		return unreadable(walk, path, parent);
	for (int i = 0; i < listing.count; i++) {
		const char *name = listing.entries[i]->d_name;
		if (!is_wanted(walk, name))
			continue;
		child.size = 0;
		mp_printf(&child, "%s%s%s", path, mp_str_ends(mp_str(path), "/") ? "" : "/", name);
		const char *child_path = mp_buffer_text(&child);
		MP_TRY(mp_buffer_error(&child));
		MP_TRY(visit_path(walk, child_path, &self));
	}
	return NULL;
}

struct mp_error *mp_each_file_below(const char *directory, enum mp_file_choice choice, mp_file_visitor *visit,
									void *context)
{
	return visit_path(&(struct walk){choice, visit, context}, directory, NULL);
}
