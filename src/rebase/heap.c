// In the making.
#include "rebase/rebase.h"

struct mp_error *mp_rebase_heap(MP_UNUSED struct mp_profile *profile, const struct mp_rebase *job)
{
	return mp_rank_losses(job->fates);
}
