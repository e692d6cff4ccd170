#include "symbols/entries.h"

#include "base/text.h"
#include "names/parts.h"
#include "names/regions.h"
#include "symbols/references.h"

#include <dwarf.h>

// An entry point only passes its arguments on, which takes gfortran -O0 about 12 bytes for each.
#define MAX_ENTRY_SIZE 512

static void set_parent(struct profile *profile, uint32_t entry, uint32_t procedure)
{
	struct profile_function *function = &profile->functions.items[entry];
	if (entry != procedure && !region_parse(function->name, NULL) &&
	    !part_is_entry_body(function->name))
		function->parent = procedure;
}

/** The entry point that calls gfortran's body at @site, or NONE. */
static uint32_t caller_at(struct resolver *resolver, uint32_t index, uint64_t site)
{
	struct resolver_module *module = &resolver->modules.items[index];
	struct debug_place place;
	debug_locate(&module->debug, site, &place);
	if (place.depth > 1)
		return resolver_inlined_function(resolver, index,
						 &place.functions[place.depth - 1]);
	// Without debug data, this may also be a small function into which an entry point was
	// inlined. Matching allows for that.
	const struct symbol *symbol = symtab_find(&module->symtab, site);
	return symbol && (place.depth || symbol->range.end - symbol->range.start <= MAX_ENTRY_SIZE)
		       ? resolver_symbol_function(resolver, index, symbol)
		       : NONE;
}

static void add_gfortran_entries(struct resolver *resolver, uint32_t index)
{
	struct profile *profile = resolver->profile;
	AUTO_MAP struct map bodies = {0};
	ARRAY_EACH(frame, &profile->frames) {
		const struct profile_function *body = &profile->functions.items[frame->function];
		if (body->module == index && frame->outer != NONE && part_is_entry_body(body->name))
			set_parent(profile, profile->frames.items[frame->outer].function,
				   frame->function);
	}
	for (uint32_t id = 0; id < profile->functions.count; id++) {
		const struct profile_function *body = &profile->functions.items[id];
		if (body->module == index && body->kind == FUNCTION_SYMBOL &&
		    part_is_entry_body(body->name) && !region_parse(body->name, NULL))
			*map_at(&bodies, body->address) = id;
	}
	AUTO_ARRAY reference_list references = {0};
	if (bodies.count)
		references_find(&resolver->modules.items[index].binary, &bodies, &references);
	ARRAY_EACH(reference, &references) {
		uint32_t entry = caller_at(resolver, index, reference->site);
		if (entry != NONE)
			set_parent(profile, entry, reference->target);
	}
}

/** Whether the code in @range has a line below @line. A macro puts whole procedures on one line. */
static bool goes_below(struct debug *debug, struct debug_unit *unit, struct range range,
		       uint32_t line)
{
	for (uint64_t address = range.start; address < range.end; address++) {
		int own;
		Dwarf_Line *row = dwarf_getsrc_die(&unit->die, address);
		if (row && dwarf_lineno(row, &own) == 0 && own > (int)line)
			return true;
	}
	return false;
}

/** Map each line of @unit's own file to the first function that is declared there. */
static void list_procedures(struct debug *debug, struct debug_unit *unit, const char *path,
			    struct map *first_by_line)
{
	const debug_range_list *functions = debug_unit_functions(debug, unit);
	for (uint32_t i = 0; i < functions->count; i++) {
		if (!functions->items[i].range.end)
			continue;
		// A file that is included twice gives different procedures the same line.
		Dwarf_Die die = debug->scopes.items[functions->items[i].index].die;
		if (debug_declared_file(debug, &die) != path)
			continue;
		uint32_t *first = map_at(first_by_line, debug_number(&die, DW_AT_decl_line));
		*first = *first == NONE ? i : *first;
	}
}

static void add_flang_entries(struct resolver *resolver, uint32_t index, struct debug_unit *unit,
			      const char *path)
{
	struct profile *profile = resolver->profile;
	struct resolver_module *module = &resolver->modules.items[index];
	struct debug *debug = &module->debug;
	AUTO_MAP struct map first_by_line = {0};
	for (uint32_t id = 0, count = profile->functions.count; id < count; id++) {
		const struct profile_function copy = profile->functions.items[id];
		// flang's main program is two functions on one line.
		if (copy.module != index || copy.file != path || !copy.line ||
		    is_one_of(copy.name, strlen(copy.name), "main _QQmain"))
			continue;
		if (!first_by_line.count)
			list_procedures(debug, unit, path, &first_by_line);
		uint32_t first = map_get(&first_by_line, copy.line);
		if (first == NONE)
			continue;
		struct range range = unit->functions.items[first].range;
		const struct symbol *symbol =
			symtab_find(&module->symtab, range.start - debug->shift);
		if (symbol && strcmp(symbol->name, copy.name) != 0 &&
		    !region_parse(symbol->name, NULL) && goes_below(debug, unit, range, copy.line))
			set_parent(profile, id, resolver_symbol_function(resolver, index, symbol));
	}
}

void entries_add(struct resolver *resolver, uint32_t index)
{
	add_gfortran_entries(resolver, index);
	struct debug *debug = &resolver->modules.items[index].debug;
	ARRAY_EACH(unit, &debug->units) {
		// A unit whose functions were never listed has no samples.
		const char *producer =
			unit->functions.count ? debug_string(&unit->tree, DW_AT_producer) : NULL;
		const char *path = producer && strcasestr(producer, "flang")
					   ? debug_unit_path(debug, &unit->tree)
					   : NULL;
		if (path)
			add_flang_entries(resolver, index, unit, path);
	}
}
