#include "match/lambdas.h"

#include "base/demangle.h"
#include "base/hash.h"
#include "match/alignment.h"
#include "match/kinship.h"

// These bound the work for one name, and for the lambdas of one function.
enum { MOST_NUMBERS = 6, MOST_BRACKETS = 64, MOST_OVERLOADS = 8, MOST_PAIRS = 1 << 14 };

// A function whose name has lambdas in it.
struct member {
	uint64_t family; // stands for the name without their numbers
	uint32_t numbers[MOST_NUMBERS];
	uint64_t lambdas[MOST_NUMBERS]; // beside those: each one's whole name
	uint32_t count, function;
	bool is_body;
};

typedef MP_VEC(struct member) member_list;

struct renumberer {
	const struct mp_pairing *pairing;
	member_list olds, news;
	const struct member *first_old, *first_new; // of the family that is being aligned
	struct mp_keys lambdas;
	mp_u32_vec new_numbers; // beside those
	struct mp_buffer name;
};

static void renumberer_deinit(struct renumberer *renumberer)
{
	MP_VEC_FREE(&renumberer->olds);
	MP_VEC_FREE(&renumberer->news);
	mp_keys_deinit(&renumberer->lambdas);
	MP_VEC_FREE(&renumberer->new_numbers);
	mp_buffer_deinit(&renumberer->name);
}

// A lambda is main::$_2 or f()::{lambda(int)#3}, and its name starts where the argument that it is in does.
static void read_name(struct mp_str name, struct member *member)
{
	size_t starts[MOST_BRACKETS] = {0}, depth = 0, done = 0;
	for (size_t at = 0; at < name.size && member->count < MOST_NUMBERS && depth + 1 < MOST_BRACKETS; at++) {
		char c = name.data[at];
		depth += c == '<' || c == '(';
		depth -= depth && (c == '>' || c == ')');
		if (c == '<' || c == '(' || (c == ' ' && at && name.data[at - 1] == ','))
			starts[depth] = at + 1;
		if (c != '#' && !mp_str_ends((struct mp_str){name.data, at + 1}, "$_"))
			continue;
		member->family = mp_hash_pair(member->family, mp_hash_bytes(name.data + done, at - done));
		uint32_t *number = &member->numbers[member->count];
		for (done = at + 1; done < name.size && mp_is_digit(name.data[done]); done++)
			*number = 10 * *number + (uint32_t)(name.data[done] - '0');
		member->lambdas[member->count++] = mp_hash_bytes(name.data + starts[depth], done - starts[depth]);
		if (!depth)
			member->is_body = mp_str_starts(mp_str_after(name, done), c == '#' ? "}::operator()" : "::operator()");
	}
	member->family = mp_hash_pair(member->family, mp_hash_bytes(name.data + done, name.size - done));
}

static int compare_names(const struct member *a, const struct member *b)
{
	int order = MP_ORDER(a->family, b->family);
	for (size_t i = 0; !order && i < MOST_NUMBERS; i++)
		order = MP_ORDER(a->numbers[i], b->numbers[i]);
	return order;
}

static int by_name(const void *first, const void *second)
{
	const struct member *a = first, *b = second;
	int order = compare_names(a, b);
	return order ? order : MP_ORDER(a->function, b->function);
}

static struct mp_error *list_members(struct renumberer *renumberer, bool is_after, member_list *members)
{
	const struct mp_pairing *pairing = renumberer->pairing;
	const struct mp_inventory *inventory = is_after ? pairing->after : pairing->before;
	for (uint32_t function = 0; function < inventory->functions.count; function++) {
		if (is_after ? !mp_is_free(pairing, function) : pairing->partners.items[function] != MP_NO_ID)
			continue;
		struct mp_str symbol = mp_inventory_name(inventory, function).name;
		if (!mp_may_name_lambda(symbol))
			continue;
		renumberer->name.size = 0;
		mp_put_demangled(&renumberer->name, mp_without_suffix(symbol), MP_NAME_ONLY);
		MP_TRY(mp_buffer_error(&renumberer->name));
		struct member member = {.function = function};
		read_name(mp_buffer_str(&renumberer->name), &member);
		if (member.count)
			MP_TRY(MP_PUSH(members, member));
	}
	MP_SORT(members, by_name);
	return NULL;
}

// A lambda is more often edited than pushed aside, so its own number makes up for calls that are on other lines.
static uint32_t likeness(const void *context, size_t old_item, size_t new_item)
{
	enum { FARTHEST = 255 };
	const struct renumberer *renumberer = context;
	const struct member *old = &renumberer->first_old[old_item], *new = &renumberer->first_new[new_item];
	uint32_t points = mp_likeness_of_calls(renumberer->pairing, old->function, new->function), distance = 0;
	for (size_t i = 0; i < old->count; i++)
		distance += MP_MAX(old->numbers[i], new->numbers[i]) - MP_MIN(old->numbers[i], new->numbers[i]);
	if (distance ? points < MP_HALF_ALIKE : points == MP_NOTHING_ALIKE)
		return 0;
	return (points + (distance ? 0 : MP_ALL_ALIKE / 4)) * (FARTHEST + 1) + FARTHEST - MP_MIN(distance, FARTHEST);
}

static struct mp_error *align_family(struct renumberer *renumberer, size_t old_count, size_t new_count)
{
	MP_AUTO_FREE uint32_t *partners = NULL;
	MP_TRY(MP_ALLOCATE(&partners, old_count));
	MP_TRY(mp_align(&(struct mp_alignment){old_count, new_count, likeness, renumberer}, partners));
	for (size_t i = 0; i < old_count; i++) {
		for (size_t level = 0; partners[i] != MP_NO_ID && level < renumberer->first_old[i].count; level++) {
			uint32_t lambda;
			MP_TRY(mp_keys_add(&renumberer->lambdas, renumberer->first_old[i].lambdas[level], &lambda));
			if (lambda == renumberer->new_numbers.count)
				MP_TRY(MP_PUSH(&renumberer->new_numbers, renumberer->first_new[partners[i]].numbers[level]));
		}
	}
	return NULL;
}

// Only the bodies tell, since what is instantiated for one lambda looks the same for any.
static struct mp_error *align_bodies(struct renumberer *renumberer)
{
	const member_list *olds = &renumberer->olds, *news = &renumberer->news;
	for (size_t first = 0, end; first < olds->count; first = end) {
		uint64_t family = olds->items[first].family;
		end = MP_COUNT_LEADING(old, olds, old->family <= family);
		size_t first_new = MP_COUNT_LEADING(new, news, new->family < family);
		size_t new_count = MP_COUNT_LEADING(new, news, new->family <= family) - first_new;
		if (!olds->items[first].is_body || !new_count || (end - first) * new_count > MOST_PAIRS)
			continue;
		renumberer->first_old = &olds->items[first];
		renumberer->first_new = &news->items[first_new];
		MP_TRY(align_family(renumberer, end - first, new_count));
	}
	return NULL;
}

struct mp_error *mp_find_renumbered(const struct mp_pairing *pairing, mp_renumbered_list *found)
{
	MP_AUTO(renumberer) renumberer = {pairing};
	const member_list *news = &renumberer.news;
	MP_TRY(list_members(&renumberer, false, &renumberer.olds));
	if (!renumberer.olds.count)
		return NULL;
	MP_TRY(list_members(&renumberer, true, &renumberer.news));
	MP_TRY(align_bodies(&renumberer));
	MP_EACH(old, &renumberer.olds) {
		struct member now = *old;
		for (size_t i = 0; i < now.count; i++) {
			uint32_t lambda = mp_keys_find(&renumberer.lambdas, now.lambdas[i]);
			now.numbers[i] = lambda == MP_NO_ID ? now.numbers[i] : renumberer.new_numbers.items[lambda];
		}
		if (!compare_names(old, &now))
			continue;
		size_t first = MP_COUNT_LEADING(new, news, compare_names(new, &now) < 0);
		for (size_t i = first; i < MP_MIN(first + MOST_OVERLOADS, news->count); i++)
			if (!compare_names(&news->items[i], &now))
				MP_TRY(MP_PUSH(found, (struct mp_renumbered){old->function, news->items[i].function}));
	}
	return NULL;
}
