// The files below a directory, looked up by the end of a path. A build's paths start wherever it ran.
#ifndef MP_BASE_FILE_TREE_H
#define MP_BASE_FILE_TREE_H

#include "base/directory.h"
#include "base/strings.h"

struct mp_file_tree {
	size_t top_length; // of the directory's name, with which each path starts
	struct mp_strings paths;
	mp_u64_vec by_base_name; // half of its hash, and the id of a path
};

MP_MUST_USE struct mp_error *mp_list_file_tree(struct mp_file_tree *tree, const char *directory,
											   enum mp_file_choice choice);
void mp_file_tree_deinit(struct mp_file_tree *tree);

/** A file whose path below the top ends in all of the path that is sought, or is itself the end of that. */
struct mp_namesake {
	struct mp_str path, below_top;
	size_t shared;        // the names that both end in
	struct mp_str root;   // what the path that is sought has before those
	size_t next_plus_one; // where the search goes on
};

/** Start with `found` all zeros. False after the last. */
bool mp_next_namesake(const struct mp_file_tree *tree, struct mp_str sought, struct mp_namesake *found);

#endif
