// A release gate: the new profile must still give the build its cold hints, and nothing may have grown or leak.
//
//     cc release_gate.c $(pkg-config --cflags --libs mpconv) -o release_gate
//     ./release_gate BEFORE AFTER [PROGRAM]
//
// Each side is an indexed heap profile, or a directory of them. PROGRAM is the new build. The status is 0 if the
// release passes, 1 if it fails, and 2 after an error.
#include <ctype.h>
#include <mpconv.h>
#include <stdio.h>
#include <stdlib.h>

enum { PASSES, FAILS, IN_ERROR };

// Names and paths come from the profile, so a control character in one must not reach the terminal.
static void print_text(FILE *out, const char *text)
{
	for (; *text; text++)
		fputc(iscntrl((unsigned char)*text) ? '?' : *text, out);
}

static void print_place(struct mpconv_place place, const char *function)
{
	if (place.file) {
		print_text(stdout, place.file);
		printf(":%u: ", (unsigned)place.line);
	}
	print_text(stdout, function ? function : "(no one function)");
}

static void check(struct mpconv_error *error)
{
	if (!error)
		return;
	print_text(stderr, mpconv_error_message(error));
	fputc('\n', stderr);
	mpconv_error_destroy(error);
	exit(IN_ERROR);
}

static void print_finding(void *context, const struct mpconv_finding *finding)
{
	(void)context;
	if (finding->severity == MPCONV_NOTE)
		return;
	print_text(stderr, finding->message);
	fputc('\n', stderr);
}

static void print_verdict(void *context, const struct mpconv_verdict *verdict)
{
	(void)context;
	print_text(stdout, verdict->path);
	printf(": %s", verdict->is_ok ? "ok" : "FAILED");
	if (verdict->hinted_bytes + verdict->lost_bytes)
		printf(", %.1f%% of its cold hints arrive", verdict->hinted_percent);
	putchar('\n');
}

static bool print_loss(void *context, const struct mpconv_loss *loss)
{
	(void)context;
	if (loss->kind == MPCONV_HINT_LOST) {
		print_place(loss->place, loss->function_name);
		printf(" loses the hint of %.0f bytes (%s)\n", (double)loss->weight, loss->cause);
	}
	return true;
}

static bool hints_arrive(const char *profile, const char *program)
{
	const char *binaries[] = {program, NULL};
	struct mpconv_verify_options options = {
		.size = sizeof(options),
		.listener = {print_finding, NULL},
		.binaries = binaries,
		.min_hinted_percent = program ? 90 : 0,
		.repository = ".",
		.see_verdict = print_verdict,
		.see_loss = print_loss,
	};
	bool is_ok;
	check(mpconv_verify_file(profile, &options, &is_ok));
	return is_ok;
}

static bool print_change(void *context, const struct mpconv_change *change)
{
	bool is_leak = change->kind == MPCONV_RETAINED;
	(void)context;
	if (change->fails) {
		print_place(change->place, change->function_name);
		printf(" %s %.0f bytes, up from %.0f\n", is_leak ? "keeps" : "allocates",
			   is_leak ? change->live_bytes_after : change->weight_after,
			   is_leak ? change->live_bytes_before : change->weight_before);
	}
	return true;
}

static bool nothing_grew(const char *before, const char *after, const char *program)
{
	const char *earlier[] = {before, NULL}, *later[] = {after, NULL}, *binaries[] = {program, NULL};
	struct mpconv_side first = {.size = sizeof(first), .paths = earlier};
	struct mpconv_side second = {.size = sizeof(second), .paths = later, .binaries = binaries};
	struct mpconv_diff_options options = {
		.size = sizeof(options),
		.listener = {print_finding, NULL},
		.fail_on = MPCONV_ON_GROWN | MPCONV_ON_NEW | MPCONV_ON_RETAINED | MPCONV_ON_TOTAL,
		.value = "bytes", // which refuses CPU profiles
		.repository = ".",
	};
	struct mpconv_diff_result result = {.size = sizeof(result)};
	check(mpconv_diff_runs(&first, &second, &options, print_change, NULL, &result));
	printf("A run allocates %.0f bytes, where it took %.0f\n", result.weight_after, result.weight_before);
	return result.is_ok;
}

int main(int argc, char **argv)
{
	if (argc != 3 && argc != 4) {
		fprintf(stderr, "usage: %s BEFORE AFTER [PROGRAM]\n", argv[0]);
		return IN_ERROR;
	}
	bool is_fresh = hints_arrive(argv[2], argv[3]);
	bool is_lean = nothing_grew(argv[1], argv[2], argv[3]);
	puts(is_fresh && is_lean ? "The release passes." : "The release fails.");
	return is_fresh && is_lean ? PASSES : FAILS;
}
