// Builds a heap profile in memory, walks it back, and writes it for clang.
//
//     cc build_profile.c $(pkg-config --cflags --libs mpconv) -o build_profile
//     ./build_profile example.profdata
#include <inttypes.h>
#include <mpconv.h>
#include <stdio.h>
#include <stdlib.h>

static void check(struct mpconv_error *error)
{
	if (!error)
		return;
	fprintf(stderr, "%s\n", mpconv_error_message(error));
	mpconv_error_destroy(error);
	exit(EXIT_FAILURE);
}

// foo, inlined into bar, makes one allocation that lives for five minutes and is hardly touched.
static void build(struct mpconv_profile *profile)
{
	struct mpconv_frame foo = {.line_offset = 20, .column = 5, .is_inline = true};
	struct mpconv_frame bar = {.line_offset = 10, .column = 2};
	check(mpconv_profile_add_function(profile, "foo", &foo.function));
	check(mpconv_profile_add_function(profile, "bar", &bar.function));

	mpconv_frame_id frames[2];
	mpconv_stack_id stack;
	check(mpconv_profile_add_frame(profile, &foo, &frames[0]));
	check(mpconv_profile_add_frame(profile, &bar, &frames[1]));
	check(mpconv_profile_add_stack(profile, frames, 2, &stack));

	const struct mpconv_counter counters[] = {
		{MPCONV_ALLOC_COUNT, 1},
		{MPCONV_TOTAL_SIZE, 4096},
		{MPCONV_TOTAL_LIFETIME, 300000},
		{MPCONV_TOTAL_LIFETIME_ACCESS_DENSITY, 1},
	};
	check(mpconv_profile_add_alloc_site(profile, foo.function, stack, counters, 4));
	check(mpconv_profile_add_alloc_site(profile, bar.function, stack, counters, 4));
}

static bool print_site(void *context, const struct mpconv_site *site)
{
	const struct mpconv_profile *profile = context;
	size_t depth;
	const mpconv_frame_id *frames = mpconv_profile_stack(profile, site->stack, &depth);
	printf("record of %s, call stack %" PRIu32 "\n", mpconv_profile_function_name(profile, site->function),
		   site->stack);
	for (size_t i = 0; i < depth; i++) {
		struct mpconv_frame frame;
		mpconv_profile_frame(profile, frames[i], &frame);
		printf("  %s +%" PRIu32 ":%" PRIu32 "%s\n", mpconv_profile_function_name(profile, frame.function),
			   frame.line_offset, frame.column, frame.is_inline ? " (inline)" : "");
	}
	for (size_t i = 0; i < site->counter_count; i++)
		printf("  %s = %" PRIu64 "\n", mpconv_metric_name(site->counters[i].metric), site->counters[i].value);
	return true;
}

int main(int argc, char **argv)
{
	if (argc != 2) {
		fprintf(stderr, "usage: %s OUTPUT\n", argv[0]);
		return EXIT_FAILURE;
	}
	struct mpconv_profile *profile;
	check(mpconv_profile_create(&profile));
	build(profile);
	mpconv_profile_each_site(profile, print_site, profile);

	struct mpconv_write_options options = {.size = sizeof(options), .clang = 22};
	check(mpconv_profile_write(profile, argv[1], &options));
	mpconv_profile_destroy(profile);
	return EXIT_SUCCESS;
}
