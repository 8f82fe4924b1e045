// How the readers of this format word a fault.
#ifndef MP_FORMATS_INDEXED_DAMAGE_H
#define MP_FORMATS_INDEXED_DAMAGE_H

#include "base/log.h"

#include <inttypes.h>

/** The error for a fault that ends the reading. */
#define mp_damaged(place, format, ...) \
	mp_fail((place), format "; the file is damaged, so copy or make it again", ##__VA_ARGS__)
/** For a fault that an audit reads past. */
#define mp_report_damage(log, rule, place, ...) mp_tolerate((log), (rule), mp_damaged((place), __VA_ARGS__))

#endif
