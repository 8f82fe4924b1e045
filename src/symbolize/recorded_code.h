// Notices a recording of another build where no build id can: its addresses do not fit the binary's instructions.
#ifndef MP_SYMBOLIZE_RECORDED_CODE_H
#define MP_SYMBOLIZE_RECORDED_CODE_H

#include "binary/code/fit.h"
#include "symbolize/recording.h"

/** After the scan. `binary` is its number in the recording. Equal build ids outweigh any number of misses. */
MP_MUST_USE struct mp_error *mp_judge_fit(const struct mp_recording *recording, uint32_t binary, struct mp_fit fit);

struct mp_sampled_address {
	uint64_t address, samples;
};

typedef MP_VEC(struct mp_sampled_address) mp_sampled_addresses;

/** After the scan: judges a binary by the addresses at which samples were taken. */
MP_MUST_USE struct mp_error *mp_check_sampled_addresses(const struct mp_recording_reader *reader, uint32_t binary,
														const mp_sampled_addresses *addresses);
/** Scans the recording, and judges each binary that was given by the branches too. A misfit is a finding. */
MP_MUST_USE struct mp_error *mp_scan_and_check_code(struct mp_recording_reader *reader, unsigned threads);

#endif
