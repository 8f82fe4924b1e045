#include "formats/perf/scan.h"

enum { MOST_DIGITS = 16, WIDEST_FRAME = 31 };

static inline const char *skip_spaces(const char *at)
{
	while (*at == ' ')
		at++;
	return at;
}

static inline const char *skip_word(const char *at)
{
	while (!mp_ends_word(*at))
		at++;
	return at;
}

// Reads the digits up to a slash or the end of the word, and returns where they end; NULL if they are no number.
static inline const char *read_number(const char *at, uint64_t *value)
{
	// A digit's value plus one.
	static const uint8_t digits[256] = {
		['0'] = 1,  2,  3,  4,  5,  6,  7, 8, 9, 10, //
		['A'] = 11, 12, 13, 14, 15, 16,              //
		['a'] = 11, 12, 13, 14, 15, 16,
	};
	uint64_t sum = 0;
	size_t size = 0;
	for (unsigned digit; (digit = digits[(unsigned char)at[size]]); size++)
		sum = sum << 4 | (digit - 1);
	*value = sum;
	bool is_whole = at[size] == '/' || mp_ends_word(at[size]);
	return is_whole && size >= 1 && size <= MOST_DIGITS ? at + size : NULL;
}

static inline size_t read_branches(const char **text, struct mp_branch *branches, size_t room, bool marks)
{
	size_t count = 0;
	for (*text = skip_spaces(*text); count < room && memcmp(*text, "0x", 2) == 0; count++) {
		const char *at = read_number(*text + 2, &branches[count].from);
		if (!at || memcmp(at, "/0x", 3) != 0 || !(at = read_number(at + 3, &branches[count].to)))
			break;
		if (marks && memcmp(at, "/M", 2) == 0)
			branches[count].to ^= MP_MISPREDICTION_MARK;
		*text = skip_spaces(skip_word(at));
	}
	return count;
}

static size_t portable_branches(const char **text, struct mp_branch *branches, size_t room)
{
	return read_branches(text, branches, room, false);
}

static size_t marked_branches(const char **text, struct mp_branch *branches, size_t room)
{
	return read_branches(text, branches, room, true);
}

static size_t portable_frames(const char **text, uint64_t *frames, size_t room)
{
	size_t count = 0;
	for (; count < room && **text == '\t'; count++) {
		const char *end = read_number(skip_spaces(*text + 1), &frames[count]);
		if (!end || *end != '\n' || end - *text > WIDEST_FRAME)
			break;
		*text = end + 1;
	}
	return count;
}

static size_t portable_lines_before_bracket(const char **text, const char *end)
{
	const char *start = *text, *bracket = memchr(start, '[', (size_t)(end - start));
	*text = bracket ? bracket : end;
	return mp_count_line_feeds((struct mp_str){start, (size_t)(*text - start)});
}

const struct mp_scanner mp_portable_scanner = {portable_branches, portable_frames, portable_lines_before_bracket};
const struct mp_scanner mp_marking_scanner = {marked_branches, portable_frames, portable_lines_before_bracket};

#ifdef __x86_64__
#include <immintrin.h>

#define AVX2 __attribute__((target("avx2,bmi")))

AVX2 static inline __m256i load(const char *at)
{
	return _mm256_loadu_si256((const __m256i *)at);
}

// A bit for each of the 32 bytes that is `c`.
AVX2 static inline uint64_t places_of(__m256i bytes, char c)
{
	return (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(c)));
}

AVX2 static inline __m256i at_most(__m256i bytes, char limit)
{
	return _mm256_cmpeq_epi8(_mm256_min_epu8(bytes, _mm256_set1_epi8(limit)), bytes);
}

AVX2 static inline uint64_t places_of_word_ends(__m256i bytes)
{
	return (uint32_t)_mm256_movemask_epi8(at_most(bytes, ' '));
}

// Converts two numbers of 1 to 16 digits at once. False if either has another character.
AVX2 static inline bool read_two_numbers(const char *first, size_t first_size, const char *second, size_t second_size,
										 __m128i *values)
{
	// From `16 - size` on, a shuffle that puts the last digit first and zeros after the first.
	static const int8_t reversals[32] = {15, 14, 13, 12, 11, 10, 9,  8,  7,  6,  5,  4,  3,  2,  1,  0,
										 -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1};
	__m256i order = _mm256_loadu2_m128i((const __m128i *)(reversals + MOST_DIGITS - second_size),
										(const __m128i *)(reversals + MOST_DIGITS - first_size));
	__m256i characters = _mm256_loadu2_m128i((const __m128i *)second, (const __m128i *)first);
	__m256i decimal = _mm256_shuffle_epi8(_mm256_sub_epi8(characters, _mm256_set1_epi8('0')), order);
	__m256i lower_case = _mm256_or_si256(characters, _mm256_set1_epi8('a' - 'A'));
	__m256i letter = _mm256_shuffle_epi8(_mm256_sub_epi8(lower_case, _mm256_set1_epi8('a')), order);

	__m256i is_decimal = at_most(decimal, 9);
	__m256i digits = _mm256_blendv_epi8(_mm256_add_epi8(letter, _mm256_set1_epi8(10)), decimal, is_decimal);
	__m256i pairs = _mm256_maddubs_epi16(digits, _mm256_set1_epi16(16 << 8 | 1));
	*values = _mm_packus_epi16(_mm256_castsi256_si128(pairs), _mm256_extracti128_si256(pairs, 1));
	return _mm256_movemask_epi8(_mm256_or_si256(is_decimal, at_most(letter, 5))) == -1;
}

AVX2 static size_t avx2_branches(const char **text, struct mp_branch *branches, size_t room)
{
	const char *at = skip_spaces(*text);
	size_t count = 0;
	for (; count < room && memcmp(at, "0x", 2) == 0; count++) {
		__m256i low = load(at), high = load(at + 32);
		uint64_t word_ends = places_of_word_ends(low) | places_of_word_ends(high) << 32;
		uint64_t field_ends = word_ends | places_of(low, '/') | places_of(high, '/') << 32;
		size_t from_end = _tzcnt_u64(field_ends), to_end = _tzcnt_u64(_blsr_u64(field_ends));
		size_t from_size = from_end - 2, to_size = to_end - from_end - 3;
		__m128i values;
		if (from_size - 1 >= MOST_DIGITS || to_size - 1 >= MOST_DIGITS || memcmp(at + from_end, "/0x", 3) != 0 ||
			!read_two_numbers(at + 2, from_size, at + from_end + 3, to_size, &values))
			break;
		_mm_storeu_si128((__m128i *)&branches[count], values);
		at = skip_spaces(word_ends ? at + _tzcnt_u64(word_ends) : skip_word(at + 64));
	}
	*text = at;
	return count;
}

AVX2 static size_t avx2_frames(const char **text, uint64_t *frames, size_t room)
{
	const char *at = *text;
	size_t count = 0;
	for (; count < room && *at == '\t'; count++) {
		__m256i bytes = load(at);
		size_t start = _tzcnt_u64(~(places_of(bytes, ' ') | 1)), end = _tzcnt_u64(places_of(bytes, '\n'));
		size_t size = end - start;
		__m128i values;
		if (size - 1 >= MOST_DIGITS || !read_two_numbers(at + start, size, at + start, size, &values))
			break;
		frames[count] = (uint64_t)_mm_cvtsi128_si64(values);
		at += end + 1;
	}
	*text = at;
	return count;
}

AVX2 static size_t avx2_lines_before_bracket(const char **text, const char *end)
{
	const char *at = *text;
	size_t count = 0;
	for (; end - at >= 64; at += 64) {
		__m256i low = load(at), high = load(at + 32);
		if (places_of(low, '[') | places_of(high, '['))
			break;
		count += (size_t)__builtin_popcountll(places_of(low, '\n') | places_of(high, '\n') << 32);
	}
	*text = at;
	return count + portable_lines_before_bracket(text, end);
}

const struct mp_scanner *mp_fastest_scanner(void)
{
	static const struct mp_scanner avx2_scanner = {avx2_branches, avx2_frames, avx2_lines_before_bracket};
	return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") ? &avx2_scanner : &mp_portable_scanner;
}
#else
const struct mp_scanner *mp_fastest_scanner(void)
{
	return &mp_portable_scanner;
}
#endif
