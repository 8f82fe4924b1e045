// How the generators enter counters in the books. What they could not count gets its reason here.
#ifndef MP_PROFGEN_BOOKING_H
#define MP_PROFGEN_BOOKING_H

#include "profgen/coverage.h"
#include "profgen/program.h"

/** Books the ranges that start with the stretch, by whether its first instruction has source frames. */
void mp_book_lines(struct mp_books *books, const struct mp_stretch *stretch, bool has_source);
/** The same by whether its function has probes. `run` are those of the stretch. */
void mp_book_probes(struct mp_books *books, const struct mp_program *program, const struct mp_stretch *stretch,
					struct mp_probe_run run);
void mp_book_branch(struct mp_books *books, const struct mp_program *program, const struct mp_count *branch,
					bool is_counted);
/** Adds what one thread has booked with these. */
void mp_add_bookings(struct mp_books *books, const struct mp_books *part);

#endif
