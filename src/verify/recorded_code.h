// Holds a recording's addresses against the instructions of the binaries given, where no build id tells the build.
#ifndef MP_VERIFY_RECORDED_CODE_H
#define MP_VERIFY_RECORDED_CODE_H

#include "symbolize/recording.h"

/** Scans the open recording, and reports each binary whose code is not the code that ran. */
MP_MUST_USE struct mp_error *mp_scan_and_check_code(struct mp_recording_reader *reader, unsigned threads);

#endif
