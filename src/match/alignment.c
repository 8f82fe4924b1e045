#include "match/alignment.h"

// The pairs that are weighed: all of them for up to 4,000 items a side.
enum { MOST_PAIRS = 16 << 20, NARROWEST_BAND = 128 };

enum step { SKIPS_OLD, SKIPS_NEW, PAIRS };

static size_t band_start(const struct mp_alignment *alignment, size_t width, size_t row)
{
	size_t middle = (2 * row + 1) * alignment->new_count / (2 * alignment->old_count);
	return MP_MIN(middle - MP_MIN(middle, width / 2), alignment->new_count - width);
}

// `best[j]` is the greatest sum for the rows so far and the first j new items. Past `reach` it does not grow.
static void fill(const struct mp_alignment *alignment, size_t width, uint64_t *best, uint8_t *steps)
{
	size_t reach = 0;
	for (size_t row = 0; row < alignment->old_count; row++) {
		size_t start = band_start(alignment, width, row);
		for (; reach < start + width; reach++)
			best[reach + 1] = best[reach];
		uint64_t diagonal = best[start];
		for (size_t j = start; j < start + width; j++, steps++) {
			uint32_t likeness = alignment->likeness(alignment->context, row, j);
			uint64_t above = best[j + 1], skipped = MP_MAX(above, best[j]);
			*steps = likeness && diagonal + likeness > skipped ? PAIRS : skipped == above ? SKIPS_OLD : SKIPS_NEW;
			best[j + 1] = *steps == PAIRS ? diagonal + likeness : skipped;
			diagonal = above;
		}
	}
}

struct mp_error *mp_align(const struct mp_alignment *alignment, uint32_t *partners)
{
	size_t rows = alignment->old_count, columns = alignment->new_count;
	for (size_t row = 0; row < rows; row++)
		partners[row] = MP_NO_ID;
	if (!rows || !columns)
		return NULL;
	size_t width = MP_MIN(columns, MP_MAX(MOST_PAIRS / rows, NARROWEST_BAND + columns / rows));
	MP_AUTO_FREE uint64_t *best = NULL;
	MP_AUTO_FREE uint8_t *steps = NULL;
	MP_TRY(MP_ALLOCATE(&best, columns + 1));
	MP_TRY(MP_ALLOCATE(&steps, rows * width));
	fill(alignment, width, best, steps);
	while (rows && columns) {
		size_t start = band_start(alignment, width, rows - 1);
		columns = MP_MIN(columns, start + width);
		enum step step = columns <= start ? SKIPS_OLD : (enum step)steps[(rows - 1) * width + columns - 1 - start];
		if (step == PAIRS)
			partners[rows - 1] = (uint32_t)(columns - 1);
		rows -= step != SKIPS_NEW;
		columns -= step != SKIPS_OLD;
	}
	return NULL;
}
