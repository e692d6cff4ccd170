#include "loops/places.h"

#include "base/text.h"

#include <dwarf.h>

void places_init(struct places *places, const struct resolver *resolver, uint32_t module,
		 uint32_t frame)
{
	const struct profile *profile = resolver->profile;
	const struct profile_function *function =
		&profile->functions.items[profile->frames.items[frame].function];
	*places = (struct places){&resolver->modules.items[module], .resolver = resolver};
	ARRAY_PUSH(&places->scopes, (struct scope){0, frame, {0}, function->file, function->line});
}

void places_fini(struct places *places)
{
	free(places->scopes.items);
	map_fini(&places->scope_by_die);
}

/** Nearly always the @caller_file, whose spelling is then kept. */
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

static uint32_t enter(struct places *places, uint32_t outer, Dwarf_Die *call)
{
	uint32_t *index = map_at(&places->scope_by_die, (uintptr_t)call->addr);
	if (*index != NONE)
		return *index;
	struct debug *debug = &places->module->debug;
	const struct scope *caller = &places->scopes.items[outer];
	uint32_t function =
		map_get(&places->module->function_by_die, (uintptr_t)debug_declaration(call).addr);
	uint32_t frame =
		map_get(&places->resolver->frame_by_call, map_pair(function, caller->frame));
	struct scope scope = {
		caller->depth + 1,
		frame == NONE ? caller->frame : frame,
		{outer, (uint32_t)debug_number(call, DW_AT_call_line),
		 call_file(debug, call, caller->file)},
		debug_declared_file(debug, call),
		(uint32_t)debug_number(call, DW_AT_decl_line),
	};
	if (!scope.call.file)
		scope.call.line = 0;
	return *index = ARRAY_PUSH(&places->scopes, scope);
}

struct place places_locate(struct places *places, uint64_t address)
{
	struct debug_place found;
	debug_locate(&places->module->debug, address, &found);
	struct place place = {0, found.file ? found.line : 0, found.file};
	for (uint32_t i = 1; i < found.depth; i++)
		place.scope = enter(places, place.scope, &found.functions[i]);
	while (!place.line && place.scope)
		place = places->scopes.items[place.scope].call;
	return place;
}

struct place places_within(const struct places *places, struct place place, uint32_t scope)
{
	while (place.scope > scope)
		place = places->scopes.items[place.scope].call;
	return place.scope == scope ? place : (struct place){0};
}

bool file_is_system_header(const char *path)
{
	return starts_with(path, "/usr/include/") || strstr(path, "/include/c++/") ||
	       strstr(path, "/lib/gcc/") || strstr(path, "/lib/clang/");
}

struct place places_in_own_code(const struct places *places, struct place place)
{
	struct place own = place;
	while (own.line && file_is_system_header(own.file))
		own = places->scopes.items[own.scope].call;
	return own.line ? own : place;
}
