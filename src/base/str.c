#include "base/str.h"

int mp_str_compare(struct mp_str a, struct mp_str b)
{
	size_t shared = MP_MIN(a.size, b.size);
	int order = shared ? memcmp(a.data, b.data, shared) : 0;
	return order ? order : MP_ORDER(a.size, b.size);
}

const char *mp_str_find(struct mp_str str, const char *needle)
{
	return str.size ? memmem(str.data, str.size, needle, strlen(needle)) : NULL;
}

struct mp_str mp_str_before(struct mp_str str, const char *marker)
{
	const char *found = mp_str_find(str, marker);
	return (struct mp_str){str.data, found ? (size_t)(found - str.data) : str.size};
}

size_t mp_count_line_feeds(struct mp_str text)
{
	// Compilers turn a loop of fixed length with a one-byte sum into vector code on every machine.
	enum { BLOCK = 240 };
	size_t count = 0, at = 0;
	for (; text.size - at >= BLOCK; at += BLOCK) {
		uint8_t in_block = 0;
		for (size_t i = 0; i < BLOCK; i++)
			in_block = (uint8_t)(in_block + (text.data[at + i] == '\n'));
		count += in_block;
	}
	for (; at < text.size; at++)
		count += text.data[at] == '\n';
	return count;
}

static bool is_space(char c)
{
	return c == ' ' || (c >= '\t' && c <= '\r');
}

struct mp_str mp_str_trim(struct mp_str str)
{
	while (str.size && is_space(str.data[0]))
		str = mp_str_after(str, 1);
	while (str.size && is_space(str.data[str.size - 1]))
		str.size--;
	return str;
}

struct mp_str mp_str_split(struct mp_str *rest, char separator)
{
	const char *end = rest->size ? memchr(rest->data, separator, rest->size) : NULL;
	struct mp_str head = {rest->data, end ? (size_t)(end - rest->data) : rest->size};
	*rest = mp_str_after(*rest, head.size + (end != NULL));
	return head;
}

size_t mp_line_length(struct mp_str text)
{
	// In steps, or each line of a text with no line feeds would be a search of all of it.
	enum { STEP = 256 };
	for (size_t at = 0; at < text.size; at += STEP) {
		size_t size = MP_MIN(text.size - at, STEP);
		const char *start = text.data + at, *feed = memchr(start, '\n', size);
		const char *carriage_return = memchr(start, '\r', feed ? (size_t)(feed - start) : size);
		if (feed || carriage_return)
			return (size_t)((carriage_return ? carriage_return : feed) - text.data);
	}
	return text.size;
}

struct mp_str mp_str_line(struct mp_str *rest)
{
	struct mp_str line = {rest->data, mp_line_length(*rest)};
	*rest = mp_str_after(*rest, line.size);
	*rest = mp_str_after(*rest, mp_str_starts(*rest, "\r\n") ? 2 : rest->size > 0);
	return line;
}

struct mp_str mp_str_cut(struct mp_str str, size_t size)
{
	if (str.size <= size)
		return str;
	while (size && (str.data[size] & 0xc0) == 0x80)
		size--;
	return (struct mp_str){str.data, size};
}

struct mp_str mp_base_name(struct mp_str path)
{
	const char *slash = path.size ? memrchr(path.data, '/', path.size) : NULL;
	return slash ? mp_str_after(path, (size_t)(slash + 1 - path.data)) : path;
}

static int ascii_lower(int c)
{
	return c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c;
}

enum mp_number_status mp_parse_u64(struct mp_str digits, unsigned base, uint64_t *value)
{
	// A table, since a branch between digits and letters cannot be predicted.
	static const uint8_t digits_plus_one[256] = {
		['0'] = 1,  ['1'] = 2,  ['2'] = 3,  ['3'] = 4,  ['4'] = 5,  ['5'] = 6,  ['6'] = 7,  ['7'] = 8,
		['8'] = 9,  ['9'] = 10, ['A'] = 11, ['B'] = 12, ['C'] = 13, ['D'] = 14, ['E'] = 15, ['F'] = 16,
		['a'] = 11, ['b'] = 12, ['c'] = 13, ['d'] = 14, ['e'] = 15, ['f'] = 16,
	};
	bool too_big = false;
	uint64_t number = 0;
	for (size_t i = 0; i < digits.size; i++) {
		unsigned digit = digits_plus_one[(uint8_t)digits.data[i]] - 1U;
		if (digit >= base)
			return MP_NOT_A_NUMBER;
		too_big |= __builtin_mul_overflow(number, base, &number);
		too_big |= __builtin_add_overflow(number, digit, &number);
	}
	*value = number;
	if (!digits.size)
		return MP_NOT_A_NUMBER;
	return too_big ? MP_NUMBER_TOO_BIG : MP_NUMBER_OK;
}

size_t mp_utf8_decode(struct mp_str text, uint32_t *code_point)
{
	static const uint32_t least_of_length[] = {0, 0, 0x80, 0x800, 0x10000};
	const uint8_t *bytes = (const uint8_t *)text.data;
	*code_point = bytes[0];
	if (bytes[0] < 0x80)
		return 1;
	size_t length = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
	if (bytes[0] < 0xc0 || bytes[0] > 0xf4 || length > text.size)
		return 0;
	uint32_t value = bytes[0] & (0x7fU >> length);
	for (size_t i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		value = value << 6 | (bytes[i] & 0x3f);
	}
	if (value < least_of_length[length] || value > 0x10ffff || (value >= 0xd800 && value <= 0xdfff))
		return 0;
	*code_point = value;
	return length;
}

enum { LONGEST_COMPARED = 63 };

// Insertions, deletions and replacements, ignoring case.
static size_t edit_distance(struct mp_str a, struct mp_str b)
{
	size_t row[LONGEST_COMPARED + 1];
	for (size_t j = 0; j <= b.size; j++)
		row[j] = j;
	for (size_t i = 0; i < a.size; i++) {
		size_t diagonal = row[0]++;
		for (size_t j = 1; j <= b.size; j++) {
			size_t replaced = diagonal + (ascii_lower(a.data[i]) != ascii_lower(b.data[j - 1]));
			size_t shifted = MP_MIN(row[j], row[j - 1]) + 1;
			diagonal = row[j];
			row[j] = MP_MIN(replaced, shifted);
		}
	}
	return row[b.size];
}

void mp_nearest_offer(struct mp_nearest *nearest, const char *word)
{
	struct mp_str offered = mp_str(word);
	if (offered.size > LONGEST_COMPARED || nearest->typed.size > LONGEST_COMPARED)
		return;
	size_t distance = edit_distance(nearest->typed, offered);
	if (distance * 2 <= MP_MAX(offered.size, nearest->typed.size) && (!nearest->best || distance < nearest->distance)) {
		nearest->best = word;
		nearest->distance = distance;
	}
}
