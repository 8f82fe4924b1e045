#include "profgen/recursion.h"

#include <string.h>

// Whether some run of `width` frames is followed by itself. A repeat holds `width` matches in a row, so it is enough
// to look at every `width`th place and widen from there.
static bool has_repeat(const uint32_t *frames, size_t depth, size_t width)
{
	for (size_t at = 2 * width - 1; at < depth; at += width) {
		if (frames[at] != frames[at - width])
			continue;
		size_t start = at, end = at + 1;
		while (start > width && end - start < width && frames[start - 1] == frames[start - 1 - width])
			start--;
		while (end < depth && end - start < width && frames[end] == frames[end - width])
			end++;
		if (end - start == width)
			return true;
	}
	return false;
}

// The frames kept so far always end in the last `width` frames read, so they stand in for the overwritten input.
static size_t remove_repeats(uint32_t *frames, size_t depth, size_t width)
{
	size_t kept = width, matched = 0;
	for (size_t at = width; at < depth; at++) {
		matched = frames[at] == frames[kept - width] ? matched + 1 : 0;
		frames[kept++] = frames[at];
		if (matched == width) {
			kept -= width;
			matched = 0;
		}
	}
	return kept;
}

size_t mp_shorten_context(uint32_t *frames, size_t depth, int64_t max_width, int64_t max_depth)
{
	for (size_t width = 1; width <= depth / 2 && width <= (uint64_t)max_width; width++)
		if (has_repeat(frames, depth, width))
			depth = remove_repeats(frames, depth, width);
	if (depth <= (uint64_t)max_depth)
		return depth;
	memmove(frames, frames + depth - max_depth, (size_t)max_depth * sizeof(*frames));
	return (size_t)max_depth;
}
