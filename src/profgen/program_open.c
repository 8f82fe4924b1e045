// Opening the profiled binary: its segments, debug information, symbols, functions and probe sections.
#include "model/sample/discriminator.h"
#include "profgen/program.h"

#include <sys/stat.h>

/** The binary, and the file with its DWARF, which may be the same. */
struct images {
	const struct mp_image *code, *debug;
};

static uint64_t page_start(uint64_t value)
{
	// Whatever the machine's page size: the offsets in LLVM's unsymbolized profiles count from such an address.
	return value & ~(uint64_t)4095;
}

static struct mp_error *load_segments(struct mp_program *program, const struct mp_image *image)
{
	MP_EACH(segment, &image->segments) {
		uint64_t address = page_start(segment->address);
		struct mp_text_segment text = {address, page_start(segment->offset),
									   segment->address - address + segment->memory_size};
		if (segment->is_code)
			MP_TRY(MP_PUSH(&program->segments, text));
	}
	if (!program->segments.count || !image->has_code)
		return mp_fail(MP_FILE(image->path), "it holds no code; give the program or library that ran as --binary, and "
											 "a separate debug file as --debug-binary");
	program->first_loadable_address = page_start(image->segments.items[0].address);
	return NULL;
}

static struct mp_error *load_probe_descriptors(struct mp_program *program, const struct mp_image *image)
{
	struct mp_cursor descriptors = mp_image_section_cursor(image, ".pseudo_probe_desc");
	program->probe_section = mp_image_section_cursor(image, ".pseudo_probe");
	program->has_probes = mp_cursor_left(&descriptors) && mp_cursor_left(&program->probe_section);
	return program->has_probes ? mp_read_probe_descriptors(&program->probes, descriptors) : NULL;
}

static struct mp_error *open_debug_information(struct mp_program *program, const struct mp_program_options *options,
											   struct images *images, struct mp_log *log)
{
	struct mp_binary *binary = program->binaries.list.items[0];
	if (options->debug_binary)
		binary->dwarf_path = options->debug_binary;
	for (size_t i = 0; i < options->debug_dir_count; i++)
		MP_TRY(mp_binaries_add_debug_dir(&program->binaries, options->debug_dirs[i]));

	struct mp_image *debug;
	struct mp_error *error = mp_binary_debug_image(&program->binaries, binary, &debug);
	if (error && (!program->has_probes || options->debug_binary || mp_error_is_out_of_memory(error)))
		return error;
	if (error) {
		mp_error_destroy(error);
		return mp_warn(log, MP_RULE_PROBES_WITHOUT_DWARF, MP_FILE(program->path),
					   "there are probes but no debug information, so the pre-inliner knows the sizes of whole "
					   "functions only; build with -g");
	}
	images->debug = debug;
	if (debug->build_id.size && program->build_id.size && !mp_str_equal(debug->build_id, program->build_id))
		return mp_fail_as(MP_MISMATCH, MP_FILE(debug->path),
						  "its build id is not that of %s; give the debug file of the same build", program->path);
	binary->package_path = options->dwp;
	return mp_binary_symbolizer(&program->binaries, binary, log, &program->symbolizer);
}

static struct mp_error *load_symbols(struct mp_program *program, const struct mp_image *image)
{
	MP_AUTO_FREE mp_symbol_vec symbols = {0};
	MP_TRY(mp_image_symbols(image, MP_SYMTAB, &symbols));
	program->is_flow_sensitive = false;
	MP_EACH(symbol, &symbols)
		program->is_flow_sensitive |= strcmp(symbol->name, MP_FLOW_SENSITIVE_SYMBOL) == 0;
	return mp_select_code_symbols(image, &symbols, &program->symbols);
}

static struct mp_error *load_code(struct mp_program *program, const struct images *images)
{
	MP_TRY(load_symbols(program, images->code));
	if (!program->symbols.count)
		MP_TRY(load_symbols(program, images->debug));
	if (!program->symbols.count)
		return mp_fail(MP_FILE(program->path), "it has no symbol table, so its code cannot be decoded; give the "
											   "unstripped binary, or its debug file as --debug-binary");
	return mp_code_init(&program->code, images->code, &program->symbols);
}

static struct mp_error *load_functions(struct mp_program *program, const struct mp_program_options *options)
{
	const mp_symbol_vec none = {0},
						*linkage_names = program->habits & MP_LLVM_TRUSTS_SHORT_NAMES ? &none : &program->symbols;
	if (program->symbolizer)
		MP_TRY(mp_load_dwarf_functions(&program->functions, program->symbolizer, mp_preferred_base(program),
									   linkage_names));
	if (program->has_probes && options->loads_symbol_functions)
		MP_TRY(mp_load_symbol_functions(&program->functions, &program->symbols));
	mp_mark_entry_ranges(&program->functions, &program->symbols, program->habits);
	return mp_regions_init(&program->regions, &program->functions, &program->symbols);
}

static struct mp_error *check_triple(const char *triple, const struct mp_image *image)
{
	static const struct {
		const char *name;
		enum mp_machine machine;
	} architectures[] = {{"x86_64", MP_X86_64}, {"amd64", MP_X86_64}, {"aarch64", MP_AARCH64}, {"arm64", MP_AARCH64}};
	struct mp_str given = {triple, strcspn(triple, "-")};
	for (size_t i = 0; i < MP_COUNT(architectures); i++)
		if (architectures[i].machine == image->machine && mp_str_equal(given, mp_str(architectures[i].name)))
			return NULL;
	return mp_fail_as(MP_MISMATCH, MP_FILE(image->path),
					  "its code is not for the architecture of --target-triple=%s; leave that flag out", triple);
}

struct mp_error *mp_program_open(struct mp_program *program, const struct mp_program_options *options,
								 struct mp_names *names, struct mp_log *log)
{
	struct stat status;
	if (stat(options->binary, &status) == 0 && S_ISDIR(status.st_mode))
		return mp_fail(MP_FILE(options->binary), "it is a directory, and a sample profile is of one binary; give the "
												 "program or library in it, or add --all-binaries");
	program->path = options->binary;
	program->names = names;
	program->habits = options->habits;
	program->binaries.debug_option = options->is_among_others ? NULL : "--debug-binary";
	program->binaries.threads = options->threads;
	struct images images;
	MP_TRY(mp_binaries_add(&program->binaries, options->binary));
	MP_TRY(mp_binary_image(program->binaries.list.items[0], &images.code));
	images.debug = images.code;
	program->build_id = images.code->build_id;
	MP_TRY(load_segments(program, images.code));
	if (options->triple)
		MP_TRY(check_triple(options->triple, images.code));

	if (options->needs_code_only && (mp_image_section(images.code, ".symtab") || !options->debug_binary)) {
		MP_TRY(load_code(program, &images));
		return load_functions(program, options);
	}
	if (!options->ignores_probes)
		MP_TRY(load_probe_descriptors(program, images.code));
	MP_TRY(open_debug_information(program, options, &images, log));
	if (!options->ignores_probes && !program->has_probes)
		MP_TRY(load_probe_descriptors(program, images.debug));
	MP_TRY(load_code(program, &images));
	return load_functions(program, options);
}

void mp_program_deinit(struct mp_program *program)
{
	MP_VEC_FREE(&program->segments);
	mp_books_deinit(&program->books);
	mp_code_deinit(&program->code);
	mp_functions_deinit(&program->functions);
	mp_pseudo_probes_deinit(&program->probes);
	mp_regions_deinit(&program->regions);
	mp_source_rows_deinit(&program->sources);
	mp_binaries_deinit(&program->binaries);
	MP_VEC_FREE(&program->symbols);
}
