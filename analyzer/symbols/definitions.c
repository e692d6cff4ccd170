#include "symbols/definitions.h"

#include "base/text.h"
#include "names/demangle.h"
#include "names/regions.h"
#include "symbols/signature.h"

#include <dwarf.h>

// Damaged debug data can nest without end.
#define MAX_BLOCK_NESTING 64

void definitions_fini(struct definitions *definitions)
{
	interner_fini(&definitions->names);
	map_fini(&definitions->last_by_name);
	free(definitions->all.items);
}

static bool is_definition(Dwarf_Die *die)
{
	return dwarf_tag(die) == DW_TAG_subprogram && !dwarf_hasattr(die, DW_AT_declaration);
}

/** The symbol that @die gives, or else its plain name; or NULL. */
static const char *symbol_of(Dwarf_Die *die)
{
	const char *linkage_name = debug_linkage_name(die);
	return linkage_name ? linkage_name : dwarf_diename(die);
}

bool definition_has_symbol(struct debug *debug, Dwarf_Die *die, const char *symbol)
{
	const char *own = symbol_of(die);
	if (!own || !*own)
		return false;
	// A region's name is its parent's or another region's with a suffix, yet it is no clone.
	if (starts_with(symbol, own))
		return !symbol[strlen(own)] ||
		       (symbol[strlen(own)] == '.' && !region_parse(symbol, NULL));
	if (!starts_with(symbol, "_Z") || debug_linkage_name(die))
		return false;

	// gcc gives a static C++ function no linkage name.
	AUTO_FREE char *bare = xstrndup(own, strcspn(own, "<"));
	AUTO_FREE char *signature = strstr(symbol, bare) ? signature_of(debug, die) : NULL;
	if (!signature)
		return false;
	AUTO_FREE char *stem = xstrndup(symbol, symbol_stem_length(symbol));
	AUTO_FREE char *plain = demangle(stem);
	size_t result_length = strlen(plain) - strlen(signature);
	return ends_with(plain, signature) && (!result_length || plain[result_length - 1] == ' ');
}

static bool is_from_unit(struct debug *debug, Dwarf_Die *die, const char *unit)
{
	const char *path = unit ? debug_unit_path(debug, die) : NULL;
	return !path || strcmp(base_name(path), base_name(unit)) == 0;
}

static void index_all(struct definitions *definitions)
{
	struct debug *debug = definitions->debug;
	definitions->is_indexed = true;
	ARRAY_EACH(unit, &debug->units) {
		uint32_t end;
		for (uint32_t i = debug_unit_scopes(debug, &unit->tree, &end); i < end; i++) {
			Dwarf_Die die = debug->scopes.items[i].die;
			const char *name = is_definition(&die) ? symbol_of(&die) : NULL;
			if (!name)
				continue;
			uint32_t *last = map_at(&definitions->last_by_name,
						interner_number(&definitions->names, name));
			*last = ARRAY_PUSH(&definitions->all,
					   (struct indexed_definition){die, *last});
		}
	}
}

bool definitions_find(struct definitions *definitions, const char *symbol, const char *unit,
		      Dwarf_Die *near, Dwarf_Die *found)
{
	struct debug *debug = definitions->debug;
	if (near) {
		Dwarf_Die declaration = debug_declaration(near);
		uint32_t end;
		for (uint32_t i = debug_unit_scopes(debug, &declaration, &end); i < end; i++) {
			*found = debug->scopes.items[i].die;
			if (is_definition(found) && definition_has_symbol(debug, found, symbol) &&
			    is_from_unit(debug, found, unit))
				return true;
		}
	}
	if (!definitions->is_indexed)
		index_all(definitions);
	AUTO_FREE char *stem = xstrndup(symbol, symbol_stem_length(symbol));
	const char *names[] = {symbol, stem};
	for (size_t i = 0; i < COUNT_OF(names); i++) {
		for (uint32_t at = map_get(&definitions->last_by_name,
					   interner_find(&definitions->names, names[i]));
		     at != NONE; at = definitions->all.items[at].previous) {
			*found = definitions->all.items[at].die;
			if (definition_has_symbol(debug, found, symbol) &&
			    is_from_unit(debug, found, unit))
				return true;
		}
	}
	return false;
}

/** The index of the first of @ranges that starts at @address, if any does. */
static uint32_t first_at(const debug_range_list *ranges, uint64_t address)
{
	const struct debug_range *before =
		range_before(ranges->items, ranges->count, sizeof *before, address - 1);
	return before ? (uint32_t)(before - ranges->items) + 1 : 0;
}

void definitions_at(struct debug *debug, uint64_t address, die_list *found)
{
	address += debug->shift;
	// A linker folds whole sections, and a unit has a range for each of its sections.
	const debug_range_list *units = &debug->unit_ranges;
	for (uint32_t i = first_at(units, address);
	     i < units->count && units->items[i].range.start == address; i++) {
		const debug_range_list *functions =
			debug_unit_functions(debug, &debug->units.items[units->items[i].index]);
		for (uint32_t j = first_at(functions, address);
		     j < functions->count && functions->items[j].range.start == address; j++)
			ARRAY_PUSH(found, debug->scopes.items[functions->items[j].index].die);
	}
}

/** Add the types of @die and of all that it declares to @shape. */
static void add_shape(Dwarf_Die *die, int nesting, struct buffer *shape)
{
	Dwarf_Die type, child;
	buffer_format(shape, "%d:%p ", dwarf_tag(die),
		      debug_follow(die, DW_AT_type, &type) ? type.addr : NULL);
	if (nesting > MAX_BLOCK_NESTING)
		return;
	for (int end = dwarf_child(die, &child); !end; end = dwarf_siblingof(&child, &child)) {
		int tag = dwarf_tag(&child);
		if (tag == DW_TAG_formal_parameter || tag == DW_TAG_variable ||
		    tag == DW_TAG_lexical_block)
			add_shape(&child, nesting + 1, shape);
	}
}

static bool has_vanished(Dwarf_Die *die)
{
	return is_definition(die) && !dwarf_hasattr(die, DW_AT_low_pc) &&
	       !dwarf_hasattr(die, DW_AT_ranges) && !dwarf_hasattr(die, DW_AT_inline) &&
	       !debug_flag(die, DW_AT_external) && dwarf_haschildren(die) > 0;
}

void definitions_vanished_like(struct debug *debug, Dwarf_Die *die, die_list *found)
{
	// After link-time optimisation, no definition in a source file's unit has an address.
	Dwarf_Die declaration = debug_declaration(die);
	if (declaration.cu != die->cu)
		return;
	AUTO_BUFFER struct buffer own = {0};
	add_shape(&declaration, 0, &own);
	uint32_t end;
	for (uint32_t i = debug_unit_scopes(debug, die, &end); i < end; i++) {
		Dwarf_Die other = debug->scopes.items[i].die;
		if (other.addr == declaration.addr || !has_vanished(&other))
			continue;
		AUTO_BUFFER struct buffer shape = {0};
		add_shape(&other, 0, &shape);
		if (strcmp(shape.bytes, own.bytes) == 0)
			ARRAY_PUSH(found, other);
	}
}
