// The source files of a build, found in a directory and checked against its debug information.
#ifndef MP_MATCH_SOURCES_H
#define MP_MATCH_SOURCES_H

#include "base/file_tree.h"
#include "match/inventory.h"
#include "match/tokens.h"

struct mp_source_file {
	bool was_sought;
	bool may_be_edited; // since the build: it is neither from the given directory nor of the system
	mp_tokens tokens;   // none if it was not found
	uint64_t digest;    // of those
};

/** Where a build has code and a file has none. A line of 0 stands for no such place. */
struct mp_misfit {
	uint32_t line, column;
	const char *path;
	uint64_t root;
	const struct mp_binary *binary;
};

/** Set the first three fields. */
struct mp_sources {
	const struct mp_inventory *inventory; // with its places
	const char *directory;                // NULL to look where the debug information says
	const char *option;                   // that gives the directory, for messages

	bool is_listed;
	struct mp_file_tree tree;            // of the directory
	mp_u64_vec by_source;                // the id of an inventory's path, and a function of that file
	MP_VEC(struct mp_source_file) files; // by the id of an inventory's path
	size_t sought;
	// A root is what the build's path of a file has in place of the directory.
	struct mp_keys roots; // the hashes of those under which a file fitted
	MP_VEC(struct mp_misfit) misfits;
};

/** The file that a function starts in. It has no tokens if it is not to be had. */
MP_MUST_USE struct mp_error *mp_source_of(struct mp_sources *sources, uint32_t function,
										  const struct mp_source_file **file);
/** Call after the look-ups. Fails if the directory had another version of a file, or none of the files. */
MP_MUST_USE struct mp_error *mp_check_sources_found(const struct mp_sources *sources);
void mp_sources_deinit(struct mp_sources *sources);

#endif
