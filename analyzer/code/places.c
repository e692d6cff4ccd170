#include "code/places.h"

#include "base/text.h"

#include <dwarf.h>

#define MAX_BLOCK_NESTING 256

void places_init(struct places *places, const struct resolver *resolver, uint32_t module,
		 uint32_t frame)
{
	const struct profile *profile = resolver->profile;
	const struct profile_function *function =
		&profile->functions.items[profile->frames.items[frame].function];
	*places = (struct places){&resolver->modules.items[module], .resolver = resolver};
	ARRAY_PUSH(&places->scopes,
		   (struct scope){.frame = frame, .file = function->file, .line = function->line});
}

void places_fini(struct places *places)
{
	ARRAY_EACH(scope, &places->scopes)
		free(scope->calls.items);
	free(places->scopes.items);
	free(places->calls.items);
	map_fini(&places->file_by_entry);
}

/** The file that contains @call. If it is @caller_file, as usual, that same string is returned. */
static const char *call_file(struct debug *debug, Dwarf_Die *call, const char *caller_file)
{
	Dwarf_Die unit;
	Dwarf_Files *files;
	if (!dwarf_hasattr(call, DW_AT_call_file) || !dwarf_diecu(call, &unit, NULL, NULL) ||
	    dwarf_getsrcfiles(&unit, &files, NULL) != 0)
		return NULL;
	const char *path = dwarf_filesrc(files, debug_number(call, DW_AT_call_file), NULL, NULL);
	if (!path)
		return NULL;
	if (caller_file && strcmp(base_name(path), base_name(caller_file)) == 0)
		return caller_file;
	const char *folder = path[0] == '/' ? NULL : debug_string(&unit, DW_AT_comp_dir);
	return folder ? intern_format(debug->strings, "%s/%s", folder, path)
		      : intern(debug->strings, path);
}

static uint32_t add_scope(struct places *places, uint32_t outer, Dwarf_Die *call)
{

	struct debug *debug = &places->module->debug;
	const struct scope *caller = &places->scopes.items[outer];
	uint32_t function =
		map_get(&places->module->function_by_die, (uintptr_t)debug_declaration(call).addr);
	uint32_t frame =
		map_get(&places->resolver->frame_by_call, map_pair(function, caller->frame));
	struct scope scope = {
		.depth = caller->depth + 1,
		.frame = frame == NONE ? caller->frame : frame,
		.call = {outer, (uint32_t)debug_number(call, DW_AT_call_line),
			 call_file(debug, call, caller->file)},
		.file = debug_declared_file(debug, call),
		.line = (uint32_t)debug_number(call, DW_AT_decl_line),
		.die = *call,
	};
	if (!scope.call.file)
		scope.call.line = 0;
	return ARRAY_PUSH(&places->scopes, scope);
}

static void index_calls(struct places *places, Dwarf_Die *outer, int nesting,
			debug_range_list *calls)
{
	Dwarf_Die die;
	for (int end = dwarf_child(outer, &die); !end; end = dwarf_siblingof(&die, &die)) {
		if (dwarf_tag(&die) == DW_TAG_lexical_block && nesting < MAX_BLOCK_NESTING)
			index_calls(places, &die, nesting + 1, calls);
		if (dwarf_tag(&die) != DW_TAG_inlined_subroutine)
			continue;
		uint32_t index = ARRAY_PUSH(&places->calls, (struct inlined_call){die, NONE});
		Dwarf_Addr base, low, high;
		for (ptrdiff_t next = 0; (next = dwarf_ranges(&die, next, &base, &low, &high)) > 0;)
			if (low < high)
				ARRAY_PUSH(calls, (struct debug_range){{low, high}, index});
	}
}

/** The innermost scope at @address, which must already include debug.shift. */
static uint32_t scope_at(struct places *places, uint64_t address)
{
	for (uint32_t index = 0;;) {
		struct scope *scope = &places->scopes.items[index];
		if (!scope->indexed && scope->die.addr && scope->depth + 1 < MAX_INLINE_DEPTH) {
			index_calls(places, &scope->die, 0, &scope->calls);
			ARRAY_SORT(&scope->calls, range_compare);
			scope->indexed = true;
		}
		const struct debug_range *range = RANGE_FIND(&scope->calls, address);
		if (!range)
			return index;
		struct inlined_call *call = &places->calls.items[range->index];
		if (call->scope == NONE)
			call->scope = add_scope(places, index, &call->die);
		index = call->scope;
	}
}

/**
 * The string number of @address's source file, or NONE. This uses the slow debug_locate(), once for
 * each file, and notes the function's own DIE on the way.
 */
static uint32_t find_file(struct places *places, uint64_t address)
{
	struct debug *debug = &places->module->debug;
	struct debug_place found;
	debug_locate(debug, address, &found);
	if (found.depth && !places->scopes.items[0].die.addr)
		places->scopes.items[0].die = found.functions[0];
	return found.file ? interner_number(debug->strings, found.file) : NONE;
}

struct place places_locate(struct places *places, uint64_t address)
{
	struct debug *debug = &places->module->debug;
	uint64_t shifted = address + debug->shift;
	const struct debug_range *unit = RANGE_FIND(&debug->unit_ranges, shifted);
	Dwarf_Line *row =
		unit ? dwarf_getsrc_die(&debug->units.items[unit->index].die, shifted) : NULL;
	const char *entry = dwarf_linesrc(row, NULL, NULL);
	struct place place = {0};
	int line;
	if (entry && dwarf_lineno(row, &line) == 0 && line > 0) {
		uint32_t *file = map_at(&places->file_by_entry, (uintptr_t)entry);
		if (*file == NONE)
			*file = find_file(places, address);
		if (*file != NONE)
			place = (struct place){0, (uint32_t)line,
					       debug->strings->strings.items[*file]};
	}
	place.scope = scope_at(places, shifted);
	while (!place.line && place.scope)
		place = places->scopes.items[place.scope].call;
	return place;
}

uint32_t places_scope_at(struct places *places, uint64_t address)
{
	if (!places->scopes.items[0].die.addr && places->module->debug.dwarf)
		places_locate(places, address);
	return scope_at(places, address + places->module->debug.shift);
}

struct place places_within(const struct places *places, struct place place, uint32_t scope)
{
	while (place.scope > scope)
		place = places->scopes.items[place.scope].call;
	return place.scope == scope ? place : (struct place){0};
}

struct place places_in_own_code(const struct places *places, struct place place)
{
	struct place own = place;
	while (own.line && file_is_system_header(own.file))
		own = places->scopes.items[own.scope].call;
	return own.line ? own : place;
}
