// What to tell people of the account of a heap profile, and what they can do about it.
#ifndef MP_MODEL_HEAP_ADVICE_H
#define MP_MODEL_HEAP_ADVICE_H

#include "model/account.h"

/** Of bytes that were left out, charged to callers or cut off from their outer callers. `kept` are in the profile, and
 * the entries are ranked. */
MP_MUST_USE struct mp_error *mp_advise_on_bytes(const struct mp_account *account, uint64_t kept, struct mp_place place,
												struct mp_log *log);
MP_MUST_USE struct mp_error *mp_advise_on_dumps(const struct mp_account *account, struct mp_place place,
												struct mp_log *log);

#endif
