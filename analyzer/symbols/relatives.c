#include "symbols/relatives.h"

#include "base/text.h"
#include "names/parse_symbol.h"
#include "names/regions.h"
#include "names/source_name.h"
#include "symbols/entries.h"
#include "symbols/references.h"
#include "symbols/twins.h"

#include <dwarf.h>

#define MAX_REGION_NESTING 16

static void add_families(struct resolver *resolver, uint32_t index)
{
	struct resolver_module *module = &resolver->modules.items[index];
	AUTO_INTERNER struct interner families = {0};
	bool lambdas = false;
	ARRAY_EACH(function, &resolver->profile->functions) {
		if (function->module != index || function->kind > FUNCTION_INLINED)
			continue;
		lambdas |= strstr(intern_owned(&families, symbol_family(function->name, true)),
				  "{lambda}") != NULL;
	}
	ARRAY_EACH(symbol, &module->symtab.symbols) {
		AUTO_FREE char *family = symbol_family(symbol->name, lambdas);
		if (interner_find(&families, family) != NONE)
			resolver_symbol_function(resolver, index, symbol);
	}
}

static bool is_region_die(Dwarf_Die *die)
{
	const char *name = dwarf_diename(die);
	if (!name)
		name = debug_string(die, DW_AT_linkage_name);
	return name && region_parse(name, NULL);
}

/** The parent of the region at @address, or NONE. gcc nests a region's DIE in its parent's. */
static uint32_t enclosing_function(struct resolver *resolver, uint32_t index, uint64_t address)
{
	struct debug *debug = &resolver->modules.items[index].debug;
	struct debug_place place;
	debug_locate(debug, address, &place);
	if (!place.depth)
		return NONE;
	Dwarf_Die die = debug_declaration(&place.functions[0]);
	while (debug_parent(debug, &die, &die) && dwarf_tag(&die) == DW_TAG_subprogram)
		if (!is_region_die(&die))
			return resolver_inlined_function(resolver, index, &die);
	return NONE;
}

/** The source function whose code is at @site. It may be a region itself. */
static uint32_t function_at(struct resolver *resolver, uint32_t index, uint64_t site)
{
	struct resolver_module *module = &resolver->modules.items[index];
	struct debug_place place;
	debug_locate(&module->debug, site, &place);
	for (uint32_t depth = place.depth; depth > 1; depth--)
		if (!is_region_die(&place.functions[depth - 1]))
			return resolver_inlined_function(resolver, index,
							 &place.functions[depth - 1]);
	const struct symbol *symbol = symtab_find(&module->symtab, site);
	return symbol ? resolver_symbol_function(resolver, index, symbol) : NONE;
}

/** Whether @parent, which refers to @region, can be the function that contains it. */
static bool could_be_parent(const struct profile_function *region,
			    const struct profile_function *parent)
{
	struct region_name name;
	if (region_parse(region->name, &name) && name.parent_length)
		return strncmp(parent->name, name.parent, name.parent_length) == 0 &&
		       strchr(".", parent->name[name.parent_length]);
	// An address may be formed early, among the instructions of some inlined call.
	if (!region->line || !parent->line || !parent->file || region_parse(parent->name, NULL))
		return true;
	return parent->file != region->file ? parent->kind == FUNCTION_SYMBOL
					    : parent->line <= region->line;
}

/** Whether @a is the likelier parent: in one file, the one declared nearer above the directive. */
static bool is_nearer(const struct profile_function *a, const struct profile_function *b)
{
	if (a->kind != b->kind && !a->line != !b->line)
		return a->line;
	return a->file == b->file && a->line > b->line;
}

static void find_parents_by_reference(struct resolver *resolver, uint32_t index,
				      const struct map *orphans)
{
	struct profile *profile = resolver->profile;
	AUTO_ARRAY reference_list references = {0};
	references_find(&resolver->modules.items[index].binary, orphans, &references);
	AUTO_MAP struct map disputed = {0};
	ARRAY_EACH(reference, &references) {
		uint32_t found = function_at(resolver, index, reference->site);
		struct profile_function *functions = profile->functions.items;
		struct profile_function *region = &functions[reference->target];
		if (found == NONE || found == reference->target ||
		    !could_be_parent(region, &functions[found]))
			continue;
		if (region->parent == NONE ||
		    is_nearer(&functions[found], &functions[region->parent])) {
			region->parent = found;
		} else if (!region->line) {
			// The true parent was inlined into both candidates, so neither is right.
			AUTO_FREE char *first =
				symbol_family(functions[region->parent].name, false);
			AUTO_FREE char *second = symbol_family(functions[found].name, false);
			if (strcmp(first, second) != 0)
				*map_at(&disputed, reference->target) = true;
		}
	}
	ARRAY_EACH(reference, &references)
		if (map_get(&disputed, reference->target) != NONE)
			profile->functions.items[reference->target].parent = NONE;
}

static void find_parents(struct resolver *resolver, uint32_t index)
{
	struct profile *profile = resolver->profile;
	struct resolver_module *module = &resolver->modules.items[index];
	AUTO_MAP struct map orphans = {0};
	AUTO_ARRAY index_list twins = {0};
	for (uint32_t id = 0, count = profile->functions.count; id < count; id++) {
		struct profile_function function = profile->functions.items[id];
		struct region_name name;
		if (function.module != index || function.kind != FUNCTION_SYMBOL ||
		    !region_parse(function.name, &name))
			continue;
		if (map_get(&module->function_by_start, function.address) != id) {
			if (!name.parent_length && function.line && function.parent == NONE)
				ARRAY_PUSH(&twins, id);
			continue;
		}
		uint32_t parent = enclosing_function(resolver, index, function.address);
		profile->functions.items[id].parent = parent;
		if (parent == NONE && (!name.parent_length || module->debug.dwarf))
			*map_at(&orphans, function.address) = id;
	}
	if (orphans.count)
		find_parents_by_reference(resolver, index, &orphans);

	// A search takes one region for each address, and twins share theirs.
	while (twins.count) {
		map_clear(&orphans);
		uint32_t left = 0;
		ARRAY_EACH(id, &twins) {
			uint32_t *slot = map_at(&orphans, profile->functions.items[*id].address);
			if (*slot == NONE)
				*slot = *id;
			else
				twins.items[left++] = *id;
		}
		twins.count = left;
		find_parents_by_reference(resolver, index, &orphans);
	}
}

/** clang's -g puts a region's body in a second function, which takes its wrapper's line. */
static void copy_wrapper_lines(struct profile *profile)
{
	ARRAY_EACH(function, &profile->functions) {
		struct region_name name;
		if (function->parent == NONE || !region_parse(function->name, &name) ||
		    name.debug_line != REGION_LINE_OF_CALLER)
			continue;
		const struct profile_function *wrapper =
			&profile->functions.items[function->parent];
		if (region_parse(wrapper->name, NULL))
			function->line = wrapper->line;
	}
}

void relatives_add(struct resolver *resolver)
{
	for (uint32_t index = 0; index < resolver->modules.count; index++) {
		const struct resolver_module *module = &resolver->modules.items[index];
		if (!module->binary.elf || !module->wants_debug)
			continue;
		twins_add(resolver, index);
		// Adding a region adds its parent, which may have relatives of its own.
		for (int round = 0; round < MAX_REGION_NESTING; round++) {
			uint32_t before = resolver->profile->functions.count;
			add_families(resolver, index);
			if (round > 0 && resolver->profile->functions.count == before)
				break;
			find_parents(resolver, index);
		}
		entries_add(resolver, index);
	}
	copy_wrapper_lines(resolver->profile);
}
