// The perf.data reader's state, shared by its files. README.md describes the format.
#ifndef MP_FORMATS_PERF_DATA_H
#define MP_FORMATS_PERF_DATA_H

#include "base/cursor.h"
#include "formats/perf/timeline.h"

/** The fields that a sample may have, up to the last one that a profile needs. */
enum mp_sample_field {
	MP_FIELD_IP = 1 << 0,
	MP_FIELD_TID = 1 << 1,
	MP_FIELD_TIME = 1 << 2,
	MP_FIELD_ADDR = 1 << 3,
	MP_FIELD_READ = 1 << 4,
	MP_FIELD_CALLCHAIN = 1 << 5,
	MP_FIELD_ID = 1 << 6,
	MP_FIELD_CPU = 1 << 7,
	MP_FIELD_PERIOD = 1 << 8,
	MP_FIELD_STREAM_ID = 1 << 9,
	MP_FIELD_RAW = 1 << 10,
	MP_FIELD_BRANCH_STACK = 1 << 11,
	MP_FIELD_IDENTIFIER = 1 << 16,
};

enum { MP_RECORD_HEADER_BYTES = 8, MP_BUILD_ID_BYTES = 20 };
/** Where the processor was, in the low bits of a record's flags. The modes above are a guest's too. */
enum { MP_MODE_BITS = 7, MP_MODE_USER = 2, MP_MODE_GUEST_KERNEL = 4 };
enum { MP_READ_TIMES = 1 << 0 | 1 << 1, MP_READ_ID = 1 << 2, MP_READ_GROUP = 1 << 3, MP_READ_LOST = 1 << 4 };

/** How the records of one event are laid out. */
struct mp_event_layout {
	uint64_t fields, read_format;
	uint64_t period;   // of the samples that do not give their own
	bool is_inherited; // so each thread has counters of its own
	bool has_trailers; // on the records that are no samples
	bool has_hardware_index;
};

struct mp_perf_record {
	uint32_t type;
	uint16_t misc;
	struct mp_cursor body;
};

struct mp_perf_data {
	struct mp_recording *recording;
	MP_VEC(struct mp_event_layout) layouts; // beside the recording's events
	struct mp_keys ids;
	mp_u32_vec event_of_id;
	struct mp_keys counters;   // that samples have read: the number of an id, and a thread
	mp_u64_vec counter_values; // beside `counters.list`: the latest
	uint64_t event_kind;       // the one that is used; 0 until that is settled
	bool has_times;            // on the samples and the changes of every event

	uint64_t records_end; // UINT64_MAX where the records run to the end of the input
	uint64_t features;    // the bits of those that are still to be read
	bool is_unfinished;   // perf never completed the header
	bool at_end;

	struct mp_inflater *inflater;
	size_t packed_bytes_used;  // of the compressed record at hand
	struct mp_buffer inflated; // the start of a record that the next compressed one completes
	uint64_t lost_in_buffer, lost_by_event;
	struct mp_timeline timeline;
};

MP_MUST_USE struct mp_error *mp_perf_data_open(struct mp_perf_data *data);
/** Leaves the batch empty at the end of the recording. */
MP_MUST_USE struct mp_error *mp_perf_data_next(struct mp_perf_data *data, struct mp_batch *batch);
void mp_perf_data_deinit(struct mp_perf_data *data);

// data_header.c

/** Consumes all that precedes the first record. */
MP_MUST_USE struct mp_error *mp_perf_read_header(struct mp_perf_data *data);
/** Reads the features that follow the records, from an input that has not passed them. */
MP_MUST_USE struct mp_error *mp_perf_read_features(struct mp_perf_data *data, struct mp_input *input);
MP_MUST_USE struct mp_error *mp_perf_read_feature(struct mp_perf_data *data, uint64_t feature, struct mp_cursor *body);
MP_MUST_USE struct mp_error *mp_perf_read_build_id(struct mp_perf_data *data, struct mp_perf_record *record);

// data_events.c

MP_MUST_USE struct mp_error *mp_perf_add_event(struct mp_perf_data *data, struct mp_str attribute, struct mp_str ids);
MP_MUST_USE struct mp_error *mp_perf_read_event_names(struct mp_perf_data *data, struct mp_cursor *body);

// data_choice.c

/** Applies the filter's choice of an event. */
MP_MUST_USE struct mp_error *mp_perf_choose_events(struct mp_recording *recording);
/** Of several kinds of event, settles on the one with most samples, if the input can be read twice. */
MP_MUST_USE struct mp_error *mp_perf_look_ahead(struct mp_perf_data *data);
/** Whether a usable sample of this event is used. With no kind settled yet, the first sample settles it. */
bool mp_perf_uses_event(struct mp_perf_data *data, struct mp_perf_event *event);
/** At the end: fails if another kind had more samples than the one that the first sample settled. */
MP_MUST_USE struct mp_error *mp_perf_confirm_choice(const struct mp_perf_data *data);

// data_records.c: errors have no place, since a record may lie within a compressed one.

/** `bytes` are one whole record. */
struct mp_perf_record mp_perf_record_of(struct mp_str bytes);
MP_MUST_USE struct mp_error *mp_perf_read_record(struct mp_perf_data *data, struct mp_perf_record *record);

// data_samples.c

MP_MUST_USE struct mp_error *mp_perf_read_sample(struct mp_perf_data *data, struct mp_perf_record *record);
/** The part of a call chain that the kernel gathered later, on its way back to the program. */
MP_MUST_USE struct mp_error *mp_perf_read_user_frames(struct mp_perf_data *data, struct mp_cursor *body);
/** The time in the trailer of a record that is no sample; 0 if the recording has no times. */
uint64_t mp_perf_trailer_time(const struct mp_perf_data *data, const struct mp_cursor *body);
/** Without process ids in the samples, everything is taken for one process. */
int32_t mp_perf_process(const struct mp_perf_data *data, uint32_t pid);

enum mp_record_type {
	MP_RECORD_MMAP = 1,
	MP_RECORD_LOST = 2,
	MP_RECORD_COMM = 3,
	MP_RECORD_FORK = 7,
	MP_RECORD_SAMPLE = 9,
	MP_RECORD_MMAP2 = 10,
	MP_RECORD_LOST_SAMPLES = 13,
	MP_RECORD_USER_FRAMES = 22, // the last of the kernel's that is known
	MP_RECORD_ATTR = 64,
	MP_RECORD_TRACING_DATA = 66,
	MP_RECORD_BUILD_ID = 67,
	MP_RECORD_FINISHED_ROUND = 68,
	MP_RECORD_AUXTRACE = 71,
	MP_RECORD_FEATURE = 80,
	MP_RECORD_COMPRESSED = 81,
	MP_RECORD_COMPRESSED2 = 83,
	MP_LAST_KNOWN_RECORD = 86,
};

MP_MUST_USE struct mp_error *mp_perf_refuse_second_header(const struct mp_input *input);

#endif
