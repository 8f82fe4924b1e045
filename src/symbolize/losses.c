#include "symbolize/losses.h"

// A stack's first address is in the profiler's runtime. The next is the one that allocated.
enum { ALLOCATING_LEVEL = 1 };

enum { CHARGED, LEFT_OUT, FATES };

struct ledger {
	const struct mp_profile *profile;
	const struct mp_addresses *addresses;
	const struct mp_spot_frames *found;
	uint64_t (*bytes)[FATES]; // by mapping, and then once more for code that is in none
	uint64_t cut_bytes;
	enum __attribute__((packed)) ending { NOT_ASKED, WHOLE, CUT } * endings; // by spot: of a stack that ends there
};

static void ledger_deinit(struct ledger *ledger)
{
	free(ledger->bytes);
	free(ledger->endings);
}

static size_t depth_of(const struct ledger *ledger, uint32_t spot)
{
	mp_stack_id chain = ledger->found->chains.items[spot];
	return chain == MP_NO_ID ? 0 : mp_stack_of(&ledger->profile->stacks, chain).depth;
}

static size_t allocating_mapping(const struct ledger *ledger, struct mp_stack spots)
{
	const struct mp_addresses *addresses = ledger->addresses;
	if (spots.depth <= ALLOCATING_LEVEL || ledger->found->chains.items[spots.frames[ALLOCATING_LEVEL]] != MP_NO_ID)
		return addresses->mappings.count;
	uint32_t mapping = mp_spot_mapping(addresses->spots.list.items[spots.frames[ALLOCATING_LEVEL]]);
	return addresses->mappings.items[mapping].size ? mapping : addresses->mappings.count;
}

// A whole stack ends in the code that starts a program or a thread, which mostly has no frames.
static bool is_cut_after(const struct ledger *ledger, uint32_t spot)
{
	static const char *const starters[] = {"main", "_start", "start_thread", "clone", "clone3", "call_init"};
	if (!depth_of(ledger, spot))
		return false;
	const struct mp_profile *profile = ledger->profile;
	struct mp_stack chain = mp_stack_of(&profile->stacks, ledger->found->chains.items[spot]);
	const struct mp_function *outermost =
		mp_names_find(&profile->names, mp_frame_of(&profile->stacks, chain.frames[chain.depth - 1])->function);
	struct mp_str name = outermost ? outermost->name : mp_str("");
	for (size_t i = 0; i < MP_COUNT(starters); i++)
		if (mp_str_is(name, starters[i]))
			return false;
	return !mp_str_starts(name, "__") && !mp_str_starts(name, "_dl_");
}

static enum ending ending_at(struct ledger *ledger, uint32_t spot)
{
	if (ledger->endings[spot] == NOT_ASKED)
		ledger->endings[spot] = is_cut_after(ledger, spot) ? CUT : WHOLE;
	return ledger->endings[spot];
}

static struct mp_error *enter_site(struct ledger *ledger, const struct mp_address_site *site, uint64_t bytes)
{
	struct mp_stack spots = mp_stack_of(&ledger->addresses->stacks, site->stack);
	size_t level = 0;
	while (level < spots.depth && !depth_of(ledger, spots.frames[level]))
		level++;
	if (level < spots.depth && ending_at(ledger, spots.frames[spots.depth - 1]) == CUT)
		MP_TRY(mp_add_exactly(&ledger->cut_bytes, bytes, 1));
	if (level < spots.depth && level <= ALLOCATING_LEVEL)
		return NULL;
	return mp_add_exactly(&ledger->bytes[allocating_mapping(ledger, spots)][level < spots.depth ? CHARGED : LEFT_OUT],
						  bytes, 1);
}

static struct mp_error *enter_mapping(const struct ledger *ledger, size_t number, struct mp_account *account)
{
	MP_AUTO(mp_buffer) module = {0};
	enum mp_topic reason = MP_MODULE_UNLOADED;
	if (number < ledger->addresses->mappings.count) {
		const struct mp_mapping *mapping = &ledger->addresses->mappings.items[number];
		const struct mp_binary *binary = ledger->found->matches.items[number].binary;
		reason = binary ? MP_CODE_WITHOUT_FRAMES : MP_MODULE_NOT_GIVEN;
		if (binary)
			mp_put_str(&module, binary->name);
		else
			mp_put_hex_bytes(&module, (const uint8_t *)mapping->build_id, mapping->build_id_size);
	}
	MP_TRY(mp_buffer_error(&module));
	MP_TRY(mp_account_enter(account, MP_CHARGED_TO_CALLER, mp_buffer_str(&module), ledger->bytes[number][CHARGED]));
	return mp_account_enter(account, reason, mp_buffer_str(&module), ledger->bytes[number][LEFT_OUT]);
}

struct mp_error *mp_account_for_sites(struct mp_profile *profile, const struct mp_addresses *addresses,
									  const struct mp_spot_frames *found)
{
	if (addresses->sites.count && !profile->heap.block_count)
		return mp_fail_as(MP_MISMATCH, MP_NOWHERE,
						  "no allocation has a frame in the binaries given; compile the code that allocates with -gmlt "
						  "-fdebug-info-for-profiling, name it with --binary, run with "
						  "MEMPROF_OPTIONS=fast_unwind_on_malloc=0, and free blocks of 128 KiB or more before the end, "
						  "since LLVM's runtime does not report those that are still alive");
	MP_AUTO(ledger) ledger = {profile, addresses, found};
	MP_TRY(MP_ALLOCATE(&ledger.bytes, addresses->mappings.count + 1));
	MP_TRY(MP_ALLOCATE(&ledger.endings, addresses->spots.list.count));
	for (size_t i = 0; i < addresses->sites.count; i++)
		MP_TRY(enter_site(&ledger, &addresses->sites.items[i], addresses->columns[MP_TOTAL_SIZE].items[i]));
	MP_TRY(mp_account_add(&profile->account, &addresses->account, 1));
	for (size_t number = 0; number <= addresses->mappings.count; number++)
		MP_TRY(enter_mapping(&ledger, number, &profile->account));
	return mp_account_enter(&profile->account, MP_OUTER_CALLERS_CUT, mp_str(""), ledger.cut_bytes);
}
