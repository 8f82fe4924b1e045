#include "binary/dwarf/entries.h"

#include <dwarf.h>

// Real chains have three entries: a copy, its abstract origin and the declaration in a class.
enum { MAX_DECLARATION_CHAIN = 16 };
enum { CALL_DISCRIMINATOR = 0x2136 }; // DW_AT_GNU_discriminator, which dwarf.h lacks

struct mp_error *mp_libdw_error(void)
{
	return mp_fail(MP_NOWHERE, "cannot read the debug information (%s); copy or link the binary again",
				   dwarf_errmsg(-1));
}

static uint32_t number_in(Dwarf_Attribute *attribute)
{
	Dwarf_Word value;
	return dwarf_formudata(attribute, &value) == 0 ? (uint32_t)value : 0;
}

static struct mp_error *add_range(mp_span_vec *ranges, uint64_t code_start, struct mp_span range)
{
	return range.start >= code_start && range.start < range.end ? MP_PUSH(ranges, range) : NULL;
}

struct mp_error *mp_entry_ranges(Dwarf_Die *entry, uint64_t code_start, uint32_t owner, mp_span_vec *ranges)
{
	Dwarf_Addr base, start, end;
	ptrdiff_t next = 0;
	while ((next = dwarf_ranges(entry, next, &base, &start, &end)) > 0)
		MP_TRY(add_range(ranges, code_start, (struct mp_span){start, end, owner}));
	return next < 0 ? mp_libdw_error() : NULL;
}

// Asking libdw for one attribute scans them all, so a scope's are gathered in one pass.
struct scope_attributes {
	struct mp_scope_entry *scope;
	Dwarf_Attribute low, high;
	bool has_range_list, has_line_or_linkage_name, is_declaration;
};

static int note_scope_attribute(Dwarf_Attribute *attribute, void *context)
{
	struct scope_attributes *found = context;
	switch (attribute->code) {
	case DW_AT_low_pc:
		found->low = *attribute;
		break;
	case DW_AT_high_pc:
		found->high = *attribute;
		break;
	case DW_AT_ranges:
		found->has_range_list = true;
		break;
	case DW_AT_call_file:
		found->scope->call_file = number_in(attribute);
		break;
	case DW_AT_call_line:
		found->scope->call_line = number_in(attribute);
		break;
	case DW_AT_call_column:
		found->scope->call_column = number_in(attribute);
		break;
	case CALL_DISCRIMINATOR:
		found->scope->discriminator = number_in(attribute);
		break;
	case DW_AT_decl_line:
	case DW_AT_linkage_name:
	case DW_AT_MIPS_linkage_name:
		found->has_line_or_linkage_name = true;
		break;
	case DW_AT_declaration:
		found->is_declaration = true;
		break;
	default:
		break;
	}
	return DWARF_CB_OK;
}

static struct mp_error *read_scope(struct mp_scope_entry *scope, uint64_t code_start)
{
	struct scope_attributes found = {scope};
	if (dwarf_getattrs(&scope->entry, note_scope_attribute, &found, 0) < 0)
		return mp_libdw_error();
	// Even -gmlt gives a line to the declarations of the functions that are called.
	scope->is_fully_described = found.has_line_or_linkage_name && !found.is_declaration;
	if (!found.low.code || !found.high.code)
		return found.has_range_list ? mp_entry_ranges(&scope->entry, code_start, 0, &scope->ranges) : NULL;

	Dwarf_Addr start, end;
	if (dwarf_formaddr(&found.low, &start) != 0)
		return mp_libdw_error();
	// The end is an address or, since DWARF 4, a length.
	if (dwarf_formaddr(&found.high, &end) != 0) {
		if (dwarf_formudata(&found.high, &end) != 0)
			return mp_libdw_error();
		end += start;
	}
	return add_range(&scope->ranges, code_start, (struct mp_span){start, end});
}

// A place in a unit's entries, which are stored parents first, each list of children ending in a zero byte.
struct position {
	Dwarf_Die entry;
	size_t depth; // back to 0 at the end
	const uint8_t *unit_end;
};

static struct mp_error *find_unit_end(Dwarf_Die *root, const uint8_t **end)
{
	Dwarf *dwarf = dwarf_cu_getdwarf(root->cu);
	Dwarf_Off offset = dwarf_dieoffset(root), next;
	Dwarf_Die last_byte;
	if (dwarf_next_unit(dwarf, offset - dwarf_cuoffset(root), &next, NULL, NULL, NULL, NULL, NULL, NULL, NULL) != 0 ||
		next <= offset || !dwarf_offdie(dwarf, next - 1, &last_byte))
		return mp_libdw_error();
	*end = (const uint8_t *)last_byte.addr + 1;
	return NULL;
}

// Asking for the sibling of a parent would scan its children again, once for each level. So after a last child this
// steps over the zero bytes that libdw stopped at.
static struct mp_error *step(struct position *position)
{
	Dwarf_Die next = {0};
	int status = dwarf_child(&position->entry, &next);
	if (status == 0)
		position->depth++;
	else if (status > 0 && position->depth)
		status = dwarf_siblingof(&position->entry, &next);
	if (status < 0)
		return mp_libdw_error();
	if (status > 0) {
		uint8_t *at = next.addr;
		for (; position->depth && at && at < position->unit_end && *at == 0; at++)
			position->depth--;
		if (!at || at >= position->unit_end)
			position->depth = 0;
		next = (Dwarf_Die){.addr = at, .cu = position->entry.cu};
	}
	position->entry = next;
	return NULL;
}

static void mp_scope_entry_deinit(struct mp_scope_entry *scope)
{
	MP_VEC_FREE(&scope->ranges);
}

struct mp_error *mp_walk_scopes(Dwarf_Die root, const struct mp_scope_walk *walk)
{
	MP_AUTO(mp_scope_entry) scope = {0};
	struct position position = {root};
	MP_TRY(find_unit_end(&root, &position.unit_end));
	for (size_t shallowest = SIZE_MAX;;) {
		MP_TRY(step(&position));
		if (!position.depth)
			return NULL;
		shallowest = MP_MIN(shallowest, position.depth);
		int tag = dwarf_tag(&position.entry);
		if (tag == DW_TAG_invalid)
			return mp_libdw_error();
		if (tag != DW_TAG_subprogram && (tag != DW_TAG_inlined_subroutine || walk->skips_inlined))
			continue;
		scope.ranges.count = 0;
		scope = (struct mp_scope_entry){position.entry, position.depth, shallowest,
										.is_inlined = tag != DW_TAG_subprogram, .ranges = scope.ranges};
		shallowest = SIZE_MAX;
		MP_TRY(read_scope(&scope, walk->code_start));
		MP_TRY(walk->visit(walk->context, &scope));
	}
}

struct mp_error *mp_follow_to_origin(Dwarf_Die *entry)
{
	Dwarf_Attribute origin;
	if (!dwarf_attr(entry, DW_AT_abstract_origin, &origin))
		return NULL;
	return dwarf_formref_die(&origin, entry) ? NULL : mp_libdw_error();
}

// The nearest of each; a code of 0 means that none was seen.
struct declaration_attributes {
	Dwarf_Attribute linkage_name, name, line, file, completes;
};

static Dwarf_Attribute *slot_for(struct declaration_attributes *found, unsigned code)
{
	switch (code) {
	case DW_AT_linkage_name:
	case DW_AT_MIPS_linkage_name:
		return &found->linkage_name;
	case DW_AT_name:
		return &found->name;
	case DW_AT_decl_line:
		return &found->line;
	case DW_AT_decl_file:
		return &found->file;
	case DW_AT_abstract_origin:
	case DW_AT_specification:
		return &found->completes;
	default:
		return NULL;
	}
}

static int note_declaration_attribute(Dwarf_Attribute *attribute, void *context)
{
	Dwarf_Attribute *slot = slot_for(context, attribute->code);
	if (slot && !slot->code)
		*slot = *attribute;
	return DWARF_CB_OK;
}

struct mp_error *mp_read_declaration(Dwarf_Die entry, struct mp_declaration *declaration)
{
	struct declaration_attributes found = {0};
	bool has_origin = false;
	for (unsigned length = 0; length < MAX_DECLARATION_CHAIN; length++) {
		found.completes.code = 0;
		if (dwarf_getattrs(&entry, note_declaration_attribute, &found, 0) < 0)
			return mp_libdw_error();
		if (!found.completes.code)
			break;
		has_origin |= found.completes.code == DW_AT_abstract_origin;
		if (!dwarf_formref_die(&found.completes, &entry))
			return mp_libdw_error();
	}
	*declaration = (struct mp_declaration){
		.has_linkage_name = found.linkage_name.code != 0,
		.has_origin = has_origin,
		.line = found.line.code ? number_in(&found.line) : 0,
		.file = found.file.code ? number_in(&found.file) : 0,
		.file_unit = found.file.cu,
	};
	Dwarf_Attribute *name = found.linkage_name.code ? &found.linkage_name : &found.name;
	if (name->code && !(declaration->name = dwarf_formstring(name)))
		return mp_libdw_error();
	return NULL;
}
