#include "symbols/resolver.h"

#include "base/text.h"
#include "names/files.h"
#include "names/libraries.h"
#include "names/producer.h"
#include "names/regions.h"
#include "profile/reader.h"
#include "symbols/signature.h"
#include "symbols/symtab_load.h"

#include <dwarf.h>

void resolver_init(struct resolver *resolver, struct profile *profile)
{
	*resolver = (struct resolver){.profile = profile};
}

void resolver_fini(struct resolver *resolver)
{
	ARRAY_EACH(module, &resolver->modules) {
		debug_fini(&module->debug);
		symtab_fini(&module->symtab);
		binary_fini(&module->binary);
		map_fini(&module->address_by_value);
		map_fini(&module->function_by_start);
		map_fini(&module->function_by_die);
	}
	free(resolver->modules.items);
	free(resolver->addresses.items);
	map_fini(&resolver->module_by_mark);
	map_fini(&resolver->frame_by_call);
	map_fini(&resolver->nameless);
	map_fini(&resolver->stored_inlined);
	hot_code_fini(&resolver->stored_code);
}

static const char *keep_string(struct resolver *resolver, const char *string)
{
	return intern(&resolver->profile->strings, string);
}

/** The compiler of @unit, with its flags if it tells them. */
static const char *keep_producer(struct resolver *resolver, Dwarf_Die *unit)
{
	const unsigned intel_flags = 0x3b01; // DW_AT_INTEL_comp_flags
	const char *producer = debug_string(unit, DW_AT_producer),
		   *flags = debug_string(unit, intel_flags);
	return producer && flags ? intern_owned(&resolver->profile->strings,
						producer_with_flags(producer, flags))
				 : keep_string(resolver, producer);
}

static uint32_t module_for(struct resolver *resolver, enum module_kind kind, const char *path,
			   const char *mark)
{
	const char *key =
		intern_format(&resolver->profile->strings, "%s/%s", mark, base_name(path));
	uint32_t *index = map_at(&resolver->module_by_mark, interned_key(key));
	if (*index == NONE) {
		*index = ARRAY_PUSH(
			&resolver->profile->modules,
			(struct profile_module){.kind = kind,
						.path = keep_string(resolver, path),
						.build_id = keep_string(resolver, mark)});
		ARRAY_EXTEND(&resolver->modules, *index + 1);
	}
	return *index;
}

uint32_t resolver_module(struct resolver *resolver, const struct mapped_file *recorded)
{
	uint32_t index = module_for(resolver, recorded->kind, recorded->path, recorded->mark);
	struct resolver_module *module = &resolver->modules.items[index];
	if (module->recorded.path)
		return index;
	module->recorded = *recorded;
	module->recorded.path = keep_string(resolver, recorded->path);
	module->recorded.kept_path = keep_string(resolver, recorded->kept_path);
	module->recorded.build_id = keep_string(resolver, recorded->build_id);
	module->recorded.mark = keep_string(resolver, recorded->mark);
	// glibc's debug data is often installed, and takes longer to unpack than all the rest.
	module->wants_debug = !recorded->is_collector && recorded->kind != MODULE_VDSO &&
			      !library_is_glibc(base_name(recorded->path));
	return index;
}

/** A key for what tells an inlined function from others. */
static uint64_t inlined_key(struct resolver *resolver, const struct profile_function *function)
{
	return interned_key(intern_format(&resolver->profile->strings, "%u\n%s\n%s\n%u\n%s",
					  function->module, function->name,
					  function->file ? function->file : "", function->line,
					  function->unit ? function->unit : ""));
}

static void take_address(const struct address_row *db_row, void *argument)
{
	struct resolver *resolver = argument;
	ARRAY_PUSH(&resolver->addresses, (struct address){.frame = db_row->frame,
							  .line = db_row->line,
							  .value = db_row->value,
							  .self_ns = db_row->self_ns,
							  .subnormal_ns = db_row->subnormal_ns});
}

struct error *resolver_reopen(struct resolver *resolver, struct profile *profile, const char *path)
{
	resolver_init(resolver, profile);
	ARRAY_EACH(module, &profile->modules) {
		struct mapped_file file = {.kind = module->kind,
					   .path = module->path,
					   .build_id = module->build_id,
					   .mark = module->build_id};
		// A file without a build id is marked SIZE-MODIFIED_NS.
		const char *dash = strchr(file.mark, '-');
		if (dash) {
			file.build_id = "";
			file.file_size = strtoull(file.mark, NULL, 10);
			file.modified_ns = strtoull(dash + 1, NULL, 10);
		}
		ARRAY_PUSH(&resolver->modules,
			   (struct resolver_module){file, .wants_debug = module->has_debug});
	}
	for (uint32_t i = 0; i < profile->functions.count; i++)
		if (profile->functions.items[i].kind == FUNCTION_INLINED)
			*map_at(&resolver->stored_inlined,
				inlined_key(resolver, &profile->functions.items[i])) = i;
	for (uint32_t i = 0; i < profile->frames.count; i++)
		*map_at(&resolver->frame_by_call, map_pair(profile->frames.items[i].function,
							   profile->frames.items[i].outer)) = i;
	TRY(hot_code_load(&resolver->stored_code, path, profile, true));
	return profile_each_address(path, profile, take_address, resolver);
}

uint32_t resolver_kernel(struct resolver *resolver, const char *build, struct symtab symtab)
{
	uint32_t index = module_for(resolver, MODULE_KERNEL, "kernel", build);
	struct resolver_module *module = &resolver->modules.items[index];
	symtab_fini(&module->symtab);
	module->symtab = symtab;
	module->opened = true;
	return index;
}

uint32_t resolver_no_module(struct resolver *resolver)
{
	uint32_t index = module_for(resolver, MODULE_NONE, NAME_UNKNOWN_MODULE, "");
	resolver->modules.items[index].opened = true;
	return index;
}

struct resolver_module *resolver_open(struct resolver *resolver, uint32_t index)
{
	struct resolver_module *module = &resolver->modules.items[index];
	if (module->opened)
		return module;
	module->opened = true;
	if (module->recorded.path && binary_init(&module->binary, &module->recorded)) {
		symtab_init(&module->symtab, &module->binary);
		if (module->wants_debug)
			debug_init(&module->debug, &module->binary, &resolver->profile->strings);
	} else {
		module->missing = module->recorded.path != NULL;
	}
	return module;
}

/** Fill in what the debug data says of @function. */
static void describe(struct resolver *resolver, struct debug *debug, Dwarf_Die *die,
		     struct profile_function *function)
{
	function->file = debug_declared_file(debug, die);
	function->line = (uint32_t)debug_number(die, DW_AT_decl_line);
	function->language = debug_language(die);
	const char *unit = debug_unit_path(debug, die);
	if (unit)
		function->unit = unit;

	// gcc records a lambda's file and line only on its closure type.
	Dwarf_Die declaration = debug_declaration(die);
	Dwarf_Die closure;
	if (!function->file && debug_parent(debug, &declaration, &closure) &&
	    dwarf_tag(&closure) != DW_TAG_subprogram) {
		function->file = debug_declared_file(debug, &closure);
		function->line = (uint32_t)debug_number(&closure, DW_AT_decl_line);
	}
	// In debug data with line tables only, a DIE has nothing but a name.
	if (!function->file)
		return;
	function->signature = intern_owned(&resolver->profile->strings, signature_of(debug, die));
	function->local = !debug_flag(die, DW_AT_external);
	resolver->profile->modules.items[function->module].has_debug = true;
}

/** Give a region, which @die describes if it is not NULL, the line of its directive. */
static void describe_region(struct debug *debug, Dwarf_Die *die, bool has_own_lines,
			    struct profile_function *function)
{
	struct region_name region;
	if (!region_parse(function->name, &region))
		return;
	function->signature = NULL;
	if (region.debug_line != REGION_LINE_DECLARED)
		function->line = 0;
	if (function->line || !has_own_lines || region.debug_line == REGION_LINE_NOWHERE ||
	    region.debug_line == REGION_LINE_OF_CALLER)
		return;
	// A part split off a region, such as its cold code, starts anywhere within it.
	uint64_t entry = function->address;
	Dwarf_Addr base, start, end;
	if (die && dwarf_ranges(die, 0, &base, &start, &end) > 0)
		entry = start - debug->shift;
	debug_entry_line(debug, entry, &function->file, &function->line);
}

struct profile_function resolver_describe(struct resolver *resolver, uint32_t index,
					  const struct symbol *symbol, Dwarf_Die *die,
					  bool has_own_lines)
{
	struct resolver_module *module = &resolver->modules.items[index];
	struct profile_function function = {
		.module = index,
		.kind = FUNCTION_SYMBOL,
		.name = keep_string(resolver, symbol->name),
		.aliases = keep_string(resolver, symbol->aliases),
		.address = symbol->range.start,
		.size = symbol->range.end - symbol->range.start,
		.local = symbol->local,
		.language = symbol->unit                 ? language_of_file(symbol->unit)
			    : module->symtab.all_fortran ? LANGUAGE_FORTRAN
							 : LANGUAGE_UNKNOWN,
		.unit = keep_string(resolver, symbol->unit),
		.parent = NONE,
	};
	if (die)
		describe(resolver, &module->debug, die, &function);
	describe_region(&module->debug, die, has_own_lines, &function);
	return function;
}

uint32_t resolver_symbol_function(struct resolver *resolver, uint32_t index,
				  const struct symbol *symbol)
{
	struct resolver_module *module = &resolver->modules.items[index];
	uint32_t *id = map_at(&module->function_by_start, symbol->range.start);
	if (*id != NONE)
		return *id;
	struct debug_place place;
	debug_locate(&module->debug, symbol->range.start, &place);
	struct profile_function function = resolver_describe(
		resolver, index, symbol, place.depth ? &place.functions[0] : NULL, true);
	return *id = ARRAY_PUSH(&resolver->profile->functions, function);
}

uint32_t resolver_inlined_function(struct resolver *resolver, uint32_t index, Dwarf_Die *die)
{
	struct resolver_module *module = &resolver->modules.items[index];
	uint32_t *id = map_at(&module->function_by_die, (uintptr_t)debug_declaration(die).addr);
	if (*id != NONE)
		return *id;
	struct profile_function function = {
		.module = index, .kind = FUNCTION_INLINED, .local = true, .parent = NONE};
	describe(resolver, &module->debug, die, &function);
	const char *name = debug_linkage_name(die);
	if (!name &&
	    (!function.signature || (function.language == LANGUAGE_CXX && !function.local)))
		name = dwarf_diename(die); // the function is extern "C", or has no other name
	if (!name)
		name = function.signature ? function.signature : NAME_UNKNOWN_FUNCTION;
	function.name = keep_string(resolver, name);
	if (resolver->stored_inlined.count &&
	    (*id = map_get(&resolver->stored_inlined, inlined_key(resolver, &function))) != NONE)
		return *id;
	return *id = ARRAY_PUSH(&resolver->profile->functions, function);
}

static uint32_t stripped_function(struct resolver *resolver, uint32_t index,
				  const struct range *range)
{
	struct resolver_module *module = &resolver->modules.items[index];
	// The key is inverted so as not to clash with a shorter symbol at the same address.
	uint32_t *id = map_at(&module->function_by_start, ~range->start);
	if (*id == NONE)
		*id = ARRAY_PUSH(
			&resolver->profile->functions,
			(struct profile_function){
				.module = index,
				.kind = FUNCTION_STRIPPED,
				.name = intern_format(&resolver->profile->strings, "%s+0x%llx",
						      base_name(module->recorded.path),
						      (unsigned long long)range->start),
				.address = range->start,
				.size = range->end - range->start,
				.parent = NONE,
			});
	return *id;
}

uint32_t resolver_frame(struct resolver *resolver, uint32_t function, uint32_t outer,
			uint32_t call_line)
{
	// Two calls from one function share a frame, which gives the first one's line.
	uint32_t *id = map_at(&resolver->frame_by_call, map_pair(function, outer));
	if (*id == NONE)
		*id = ARRAY_PUSH(&resolver->profile->frames,
				 (struct profile_frame){.function = function,
							.outer = outer,
							.call_line = call_line});
	return *id;
}

static uint32_t nameless_frame(struct resolver *resolver, uint32_t module, const char *name)
{
	uint32_t address = resolver_nameless(resolver, module, name);
	return resolver->addresses.items[address].frame;
}

uint32_t resolver_nameless(struct resolver *resolver, uint32_t module, const char *name)
{
	struct profile *profile = resolver->profile;
	uint32_t *id = map_at(&resolver->nameless,
			      map_pair(module, interner_number(&profile->strings, name)));
	if (*id == NONE) {
		uint32_t function =
			ARRAY_PUSH(&profile->functions, (struct profile_function){
								.module = module,
								.kind = FUNCTION_NAMELESS,
								.name = keep_string(resolver, name),
								.parent = NONE,
							});
		*id = ARRAY_PUSH(
			&resolver->addresses,
			(struct address){.frame = resolver_frame(resolver, function, NONE, 0)});
	}
	return *id;
}

static struct address resolve(struct resolver *resolver, uint32_t index, uint64_t value)
{
	struct resolver_module *module = &resolver->modules.items[index];
	const struct symbol *symbol = symtab_find(&module->symtab, value);
	if (!symbol) {
		const struct range *range = RANGE_FIND(&module->symtab.unwind_ranges, value);
		const char *name =
			module->recorded.path ? NAME_UNKNOWN_FUNCTION : NAME_UNKNOWN_KERNEL;
		uint32_t frame =
			range ? resolver_frame(resolver, stripped_function(resolver, index, range),
					       NONE, 0)
			      : nameless_frame(resolver, index, name);
		return (struct address){.frame = frame, .value = value};
	}

	uint32_t frame = resolver_frame(resolver, resolver_symbol_function(resolver, index, symbol),
					NONE, 0);
	struct debug_place place;
	debug_locate(&module->debug, value, &place);
	for (uint32_t i = 1; i < place.depth; i++) {
		Dwarf_Die *call = &place.functions[i];
		frame = resolver_frame(resolver, resolver_inlined_function(resolver, index, call),
				       frame, (uint32_t)debug_number(call, DW_AT_call_line));
	}
	return (struct address){
		.frame = frame, .line = place.line, .value = value, .file = place.file};
}

uint32_t resolver_address(struct resolver *resolver, uint32_t index, uint64_t value)
{
	struct resolver_module *module = resolver_open(resolver, index);
	uint32_t *id = map_at(&module->address_by_value, value);
	if (*id == NONE)
		*id = ARRAY_PUSH(&resolver->addresses, resolve(resolver, index, value));
	return *id;
}

const struct profile_function *resolver_outermost(const struct resolver *resolver, uint32_t address)
{
	return profile_outermost(resolver->profile, resolver->addresses.items[address].frame);
}

static void list_units(struct resolver *resolver, uint32_t index)
{
	struct profile *profile = resolver->profile;
	struct resolver_module *module = &resolver->modules.items[index];
	AUTO_INTERNER struct interner listed = {0};
	ARRAY_EACH(unit, &module->debug.units) {
		const char *path = debug_unit_path(&module->debug, &unit->tree);
		const char *producer = keep_producer(resolver, &unit->tree);
		if (path) {
			ARRAY_PUSH(&profile->units, (struct profile_unit){index, path, producer});
			intern(&listed, base_name(path));
		}
	}
	ARRAY_EACH(path, &module->symtab.units)
		if (interner_find(&listed, base_name(*path)) == NONE)
			ARRAY_PUSH(
				&profile->units,
				(struct profile_unit){index, keep_string(resolver, *path), NULL});
}

void resolver_list_sources(struct resolver *resolver)
{
	struct profile *profile = resolver->profile;
	for (uint32_t index = 0; index < resolver->modules.count; index++) {
		if (!resolver->modules.items[index].wants_debug)
			continue;
		list_units(resolver, index);
		AUTO_MAP struct map listed = {0};
		ARRAY_EACH(lambda, &resolver->modules.items[index].debug.lambdas) {
			uint32_t file = interner_number(&profile->strings, lambda->file);
			uint32_t *id = map_at(&listed, map_pair(file, lambda->line));
			if (*id == NONE)
				*id = ARRAY_PUSH(
					&profile->lambdas,
					(struct profile_lambda){index, lambda->line, lambda->file});
		}
	}
}
