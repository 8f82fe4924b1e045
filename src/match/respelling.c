#include "match/respelling.h"

#include "base/hash.h"

// One pair may be a wrong guess, or a single function's own new name.
enum { LEAST_LEAD = 2 };

// A C++ symbol spells each word after its length. Other numbers may be taken for that, which does no harm: a symbol
// that is respelt wrongly names no function.
static struct mp_str word_at(struct mp_str symbol)
{
	size_t digits = 0, length = 0;
	while (digits < symbol.size && mp_is_digit(symbol.data[digits]) && length < symbol.size)
		length = 10 * length + (size_t)(symbol.data[digits++] - '0');
	// The number in $_1 counts lambdas, and is no name.
	bool is_word = length && digits + length <= symbol.size && symbol.data[digits] != '$';
	return (struct mp_str){symbol.data, is_word ? digits + length : 0};
}

static struct mp_error *vote(struct mp_respelling *respelling, struct mp_str was, struct mp_str is)
{
	uint32_t number;
	MP_TRY(mp_keys_add(&respelling->words, mp_hash_bytes(was.data, was.size), &number));
	MP_TRY(MP_RESIZE(&respelling->list, respelling->words.list.count));
	struct mp_respelt_word *word = &respelling->list.items[number];
	if (!word->lead)
		word->now = is;
	word->lead = mp_str_equal(word->now, is) ? word->lead + 1 : word->lead - 1;
	return NULL;
}

struct mp_error *mp_learn_respelling(struct mp_respelling *respelling, struct mp_str was, struct mp_str is)
{
	while (was.size && is.size) {
		struct mp_str old = word_at(was), new = word_at(is);
		if (old.size && new.size)
			MP_TRY(vote(respelling, old, new));
		else if (was.data[0] == is.data[0])
			old.size = new.size = 1;
		else
			break;
		was = mp_str_after(was, old.size);
		is = mp_str_after(is, new.size);
	}
	return NULL;
}

void mp_put_respelt(struct mp_buffer *out, const struct mp_respelling *respelling, struct mp_str symbol,
					bool trusts_one)
{
	while (symbol.size) {
		struct mp_str word = word_at(symbol);
		uint32_t number = word.size ? mp_keys_find(&respelling->words, mp_hash_bytes(word.data, word.size)) : MP_NO_ID;
		const struct mp_respelt_word *known = number == MP_NO_ID ? NULL : &respelling->list.items[number];
		bool has_changed = known && known->lead >= (trusts_one ? 1 : LEAST_LEAD) && !mp_str_equal(known->now, word);
		mp_put_str(out, has_changed ? known->now : (struct mp_str){symbol.data, 1});
		symbol = mp_str_after(symbol, has_changed ? word.size : 1);
	}
}

void mp_respelling_deinit(struct mp_respelling *respelling)
{
	mp_keys_deinit(&respelling->words);
	MP_VEC_FREE(&respelling->list);
}
