// LLVM's on-disk hash table: buckets of items, and after them an index of the buckets.
#ifndef MP_FORMATS_INDEXED_HASH_TABLE_H
#define MP_FORMATS_INDEXED_HASH_TABLE_H

#include "base/buffer.h"
#include "base/cursor.h"
#include "base/log.h"

enum mp_table_keys {
	MP_KEYS_U64,         // a key is its own hash
	MP_KEYS_U64_UNSIZED, // and its length is not stored, as in the V2 table of call stacks
	MP_KEYS_NAMES,       // hashed with MD5
};

struct mp_table_reader {
	const char *name; // "the record table"
	enum mp_table_keys keys;
	uint64_t payload_offset, index_offset;
	/** `data` covers the item's data, all of which must be taken. May be NULL. */
	struct mp_error *(*read_item)(void *context, uint64_t hash, struct mp_cursor *data);
	void *context;
};

/** Visits the items in stored order, as LLVM lists them, and checks that each is also where LLVM looks it up. Leaves
 * the cursor after the index. */
MP_MUST_USE struct mp_error *mp_read_table(struct mp_cursor *file, const struct mp_table_reader *table,
										   struct mp_log *log);

struct mp_table_writer {
	enum mp_table_keys keys;
	const uint64_t *hashes; // in order of insertion, which decides the order within a bucket
	size_t count;
	void (*put_item)(const void *context, struct mp_buffer *out, size_t item);
	const void *context;
};

/** `out` holds the file from its start. */
MP_MUST_USE struct mp_error *mp_write_table(struct mp_buffer *out, const struct mp_table_writer *table,
											uint64_t *index_offset);

#endif
