#include "count/plan.h"

#include "base/files.h"
#include "base/text.h"
#include "count/clock_stubs.h"
#include "count/copy.h"
#include "count/entries.h"
#include "count/probes.h"
#include "count/traffic.h"
#include "names/category.h"
#include "names/libraries.h"
#include "profile/rows.h"

#define MAX_CODE_SIZE (2u << 20)
#define MAX_STUB_PAGES 1024 // Each takes 4 KiB in every process.

// This much code on either side of a function is searched for short jumps into it. It is their
// reach, and 64 bytes in which a decoder that starts within an instruction finds its feet.
#define MARGIN_SIZE (128 + 64)

// A function of a well-known library is counted if it has this share of the time. In the user's own
// code, one sample is enough.
#define LIBRARY_SHARE 0.0002
#define MATTERING_SHARE 0.01
#define MAPPED_SHARE 0.005 // a loop with this share gets a map of the memory that it uses

struct error *counting_other_build(const struct profile_module *module)
{
	return error_advise(error_new("%s is not the build that was recorded, whose build id is %s",
				      base_name(module->path), module->build_id),
			    "Count the very binaries that were recorded, or record again.");
}

bool planned_module_matters(const struct counting *counting, const struct planned_module *planned)
{
	return planned->share >= MATTERING_SHARE ||
	       counting->profile->modules.items[planned->module].kind == MODULE_BINARY;
}

static struct planned_module *plan_module(struct counting *counting, uint32_t module)
{
	uint32_t index = counting_module_of(counting, module);
	if (index == NONE && counting->modules.count < COUNT_MAX_MODULES)
		index = ARRAY_PUSH(&counting->modules, (struct planned_module){.module = module});
	return index == NONE ? NULL : &counting->modules.items[index];
}

/** Refuse a command that plainly runs another build, before it costs a whole run. */
static struct error *find_programs(struct counting *counting, const string_list *words)
{
	ARRAY_EACH(module, &counting->profile->modules) {
		uint32_t index = (uint32_t)(module - counting->profile->modules.items);
		struct mapped_file *recorded = &counting->resolver.modules.items[index].recorded;
		if (!module_is_program(module) || !plan_module(counting, index))
			continue;
		bool has_namesake = false;
		ARRAY_EACH(word, words) {
			if (binary_is_recorded(*word, recorded))
				recorded->kept_path = *word;
			has_namesake |= strchr(*word, '/') &&
					strcmp(base_name(*word), base_name(module->path)) == 0 &&
					binary_is_elf(*word);
		}
		if (has_namesake && !recorded->kept_path && module->kind == MODULE_BINARY)
			return counting_other_build(module);
	}
	return NULL;
}

static bool is_wanted(const struct counting *counting, const struct hot_function *hot, double share)
{
	const struct profile *profile = counting->profile;
	const struct profile_function *function = profile_outermost(profile, hot->frame);
	const struct profile_module *module = &profile->modules.items[hot->module];
	const char *name = base_name(module->path);
	enum category category = category_of(profile_code_name(profile, function));
	return function->size && (module_is_program(module) || module->kind == MODULE_LIBRARY) &&
	       ((category != CATEGORY_MPI && category != CATEGORY_OPENMP) ||
		clock_is_stub(function->name)) &&
	       !starts_with_any(name, "ld-2 ld-linux libcrossprof") &&
	       (share >= LIBRARY_SHARE || !library_is_known(name));
}

/** Why none of @module can be counted, or NULL. */
static const char *module_refusal(const struct resolver_module *module)
{
	if (!module->binary.elf)
		return "its file is not here as it was recorded";
	if (module->binary.machine != binary_native_machine())
		return "it is for another kind of processor";
	for (struct section section = {0}; binary_next_section(&module->binary, &section);)
		if (is_one_of(section.name, strlen(section.name),
			      ".gopclntab .go.buildinfo __rseq_cs"))
			return "its run-time system depends on where its code lies";
	return binary_relocates_code(&module->binary) ? "its code is changed as it is loaded"
						      : NULL;
}

static bool makes_code(const struct profile *profile)
{
	ARRAY_EACH(frame, &profile->frames) {
		const struct profile_function *function =
			&profile->functions.items[frame->function];
		if (frame->self_ns &&
		    profile->modules.items[function->module].kind == MODULE_NONE &&
		    strcmp(function->name, NAME_UNKNOWN_FUNCTION) == 0)
			return true;
	}
	return false;
}

/**
 * Code that is made at run time may be copied from a hand-written function, patches and all. The
 * kernels of maths libraries are hand-written too, and are only ever called.
 */
static bool may_be_pattern(struct counting *counting, const struct hot_function *hot)
{
	const struct resolver_module *module = &counting->resolver.modules.items[hot->module];
	const struct profile_function *function = profile_outermost(counting->profile, hot->frame);
	return !function->signature && !library_is_math(base_name(module->recorded.path)) &&
	       !RANGE_FIND(&module->symtab.unwind_ranges, function->address) &&
	       makes_code(counting->profile);
}

static bool overlaps_another(const struct counting *counting, const struct hot_function *hot,
			     struct range range)
{
	for (const struct hot_function *other = counting->hot.items; other < hot; other++)
		if (other->module == hot->module && other->range.start < range.end &&
		    range.start < other->range.end)
			return true;
	return false;
}

/** The length of the name of the function that the compiler made the symbol @name from. */
static size_t stem_length(const char *name)
{
	const char *dot = name;
	while ((dot = strchr(dot, '.')) && !starts_with_any(dot, ".cold .part. .constprop. .isra."))
		dot++;
	return dot ? (size_t)(dot - name) : strlen(name);
}

/**
 * Add the functions of @module that are counted even without a sample: the stubs of clocks, and the
 * cold parts and clones of sampled functions, since a row's work includes theirs.
 */
static void add_unsampled(struct counting *counting, uint32_t module)
{
	struct profile *profile = counting->profile;
	AUTO_INTERNER struct interner stems = {0};
	AUTO_MAP struct map is_hot_stem = {0};
	AUTO_MAP struct map is_hot_start = {0};
	ARRAY_EACH(hot, &counting->hot) {
		const struct profile_function *function = profile_outermost(profile, hot->frame);
		if (hot->module != module || !is_wanted(counting, hot, 0))
			continue;
		AUTO_FREE char *stem = xstrndup(function->name, stem_length(function->name));
		*map_at(&is_hot_stem, (uintptr_t)intern(&stems, stem)) = true;
		*map_at(&is_hot_start, function->address) = true;
	}
	if (!is_hot_stem.count)
		return;
	AUTO_MAP struct map stored = {0};
	for (uint32_t i = 0; i < profile->functions.count; i++)
		if (profile->functions.items[i].module == module &&
		    profile->functions.items[i].kind == FUNCTION_SYMBOL)
			*map_at(&stored, profile->functions.items[i].address) = i;
	ARRAY_EACH(symbol, &resolver_open(&counting->resolver, module)->symtab.symbols) {
		AUTO_FREE char *stem = xstrndup(symbol->name, stem_length(symbol->name));
		bool is_part = map_get(&is_hot_stem, (uintptr_t)intern(&stems, stem)) != NONE;
		if (!(is_part || clock_is_stub(symbol->name)) ||
		    map_get(&is_hot_start, symbol->range.start) != NONE)
			continue;
		uint32_t function = map_get(&stored, symbol->range.start);
		if (function == NONE)
			function = resolver_symbol_function(&counting->resolver, module, symbol);
		ARRAY_PUSH(&counting->hot,
			   (struct hot_function){
				   .frame = resolver_frame(&counting->resolver, function, NONE, 0),
				   .module = module});
	}
}

/** Give each function that is to be counted its range, and the others that are wanted a refusal. */
static struct error *choose_functions(struct counting *counting, double total_ns)
{
	uint64_t size = 0;
	ARRAY_EACH(hot, &counting->hot) {
		double share = (double)hot->self_ns / total_ns;
		if (!is_wanted(counting, hot, share))
			continue;
		const struct profile_function *function =
			profile_outermost(counting->profile, hot->frame);
		struct range range = {function->address, function->address + function->size};
		struct planned_module *planned = plan_module(counting, hot->module);
		const char *refusal =
			module_refusal(resolver_open(&counting->resolver, hot->module));
		if (!refusal && (!planned || function->size > MAX_CODE_SIZE - size))
			refusal = "the hotter functions have reached the limit on the size of code";
		if (!refusal && overlaps_another(counting, hot, range))
			refusal = "it shares its code with a hotter function";
		if (!refusal && may_be_pattern(counting, hot))
			refusal = "it is hand-written, and the program may copy it at run time";
		if (planned)
			planned->share += share;
		hot->range = refusal ? (struct range){0} : range;
		size += hot->range.end - hot->range.start;
		ARRAY_PUSH(&counting->functions,
			   (struct counted_function){hot, .refusal = refusal});
	}
	ARRAY_EACH(planned, &counting->modules) {
		const struct profile_module *module =
			&counting->profile->modules.items[planned->module];
		if (!resolver_open(&counting->resolver, planned->module)->missing ||
		    !planned_module_matters(counting, planned))
			continue;
		if (path_exists(module->path))
			return counting_other_build(module);
		if (module_is_program(module))
			return error_advise(
				error_new("%s, which was recorded, is gone", module->path),
				"Put it back, or name its new path in the command.");
	}
	return NULL;
}

static void place_maps(struct counting *counting, struct counted_function *function,
		       double total_ns)
{
	const struct flow *flow = &function->flow;
	function->cache_chunks = traffic_cache_chunks(&counting->profile->summary);
	if (!counting->map_count)
		counting->map_count = COUNT_FIRST_MAP;
	AUTO_FREE double *loop_ns = xcalloc(flow->blocks.count, sizeof *loop_ns);
	ARRAY_EACH(id, &function->hot->addresses) {
		const struct address *address = &counting->resolver.addresses.items[*id];
		uint32_t loop = flow_loop_of(flow, flow->block_of[flow_find(flow, address->value)]);
		if (loop != NONE)
			loop_ns[loop] += (double)address->self_ns;
	}
	for (uint32_t header = 0;
	     header < flow->blocks.count && counting->map_count < COUNT_MAX_MAPS; header++)
		if (loop_ns[header] >= MAPPED_SHARE * total_ns)
			function->blocks[header].map = counting->map_count++;
	for (uint32_t block = 0; block < flow->blocks.count; block++)
		if (flow_loop_of(flow, block) != NONE)
			function->blocks[block].map =
				function->blocks[flow_loop_of(flow, block)].map;
}

/** Disassemble the code on either side of @functions, as though each piece were a function. */
static struct error *read_margins(struct counting *counting, const counted_function_list *functions,
				  hot_function_list *margins)
{
	uint32_t module = functions->items[0]->hot->module;
	AUTO_ARRAY range_list code = {0};
	binary_code_ranges(&counting->resolver.modules.items[module].binary, &code);
	ARRAY_SORT(&code, range_compare);
	ARRAY_EACH(function, functions) {
		struct range own = (*function)->hot->range;
		const struct range *all = RANGE_FIND(&code, own.start);
		if (!all || own.end > all->end || (*function)->machine->has_fixed_size)
			continue;
		uint64_t start =
			own.start - all->start > MARGIN_SIZE ? own.start - MARGIN_SIZE : all->start;
		uint64_t end = all->end - own.end > MARGIN_SIZE ? own.end + MARGIN_SIZE : all->end;
		ARRAY_PUSH(margins,
			   (struct hot_function){.module = module, .range = {start, own.start}});
		ARRAY_PUSH(margins,
			   (struct hot_function){.module = module, .range = {own.end, end}});
	}
	return hot_functions_disassemble(margins, &counting->resolver, binary_native_machine(),
					 &counting->texts);
}

/** Cut @functions into blocks, and drop those that are refused after all. */
static void cut_functions(struct counting *counting, counted_function_list *functions)
{
	const uint32_t most_per_op = 2, most_per_block = 8 + TRAFFIC_COUNTERS;
	uint32_t kept = 0, counters = counting->counter_count;
	ARRAY_EACH(each, functions) {
		struct counted_function *function = *each;
		counted_function_cut(function, &counting->resolver);
		uint32_t most = most_per_op * function->flow.count +
				most_per_block * function->flow.blocks.count;
		if (counters + most > COUNT_MAX_COUNTERS)
			function->refusal = "other functions have reached the limit on counters";
		if (function->refusal)
			continue;
		counters += most;
		functions->items[kept++] = function;
	}
	functions->count = kept;
}

static struct error *copy_module(struct counting *counting, struct planned_module *planned,
				 double total_ns)
{
	const struct resolver_module *module = &counting->resolver.modules.items[planned->module];
	AUTO_ARRAY counted_function_list functions = {0};
	ARRAY_EACH(function, &counting->functions) {
		if (function->hot->module != planned->module || function->refusal)
			continue;
		counted_function_init(function, function->hot, module);
		if (!function->refusal)
			ARRAY_PUSH(&functions, function);
	}
	if (!functions.count)
		return NULL;
	AUTO(hot_functions_fini) hot_function_list margins = {0};
	TRY(read_margins(counting, &functions, &margins));
	entries_find(&functions, module, &margins);
	cut_functions(counting, &functions);

	AUTO(probe_room_fini) struct probe_room room;
	probe_room_init(&room, module, &margins, &planned->out,
			MAX_STUB_PAGES - counting->stub_page_count);
	probes_choose(&functions, &room);
	counting->stub_page_count += planned->out.stub_pages.count;
	ARRAY_EACH(function, &functions) {
		place_maps(counting, *function, total_ns);
		copy_function(*function, &module->binary, &planned->out, &counting->counter_count);
	}
	return NULL;
}

struct error *counting_init(struct counting *counting, struct profile *profile, const char *path,
			    const string_list *words)
{
	*counting = (struct counting){
		.profile = profile, .path = path, .counter_count = COUNT_FIRST_COUNTER};
	TRY(resolver_reopen(&counting->resolver, profile, path));
	TRY(find_programs(counting, words));
	double total_ns = (double)hot_functions_list(&counting->hot, &counting->resolver);
	for (uint32_t module = 0; module < profile->modules.count; module++)
		add_unsampled(counting, module);
	TRY(choose_functions(counting, total_ns));
	struct error *error = hot_functions_disassemble(&counting->hot, &counting->resolver,
							binary_native_machine(), &counting->texts);
	if (error)
		return error_advise(error_wrap(error, "counting needs a disassembler"),
				    "Install binutils, or name its objdump in " OBJDUMP_VARIABLE
				    ".");
	ARRAY_EACH(planned, &counting->modules)
		TRY(copy_module(counting, planned, total_ns));
	if (counting->counter_count > COUNT_FIRST_COUNTER)
		return NULL;
	return error_advise(error_new("none of the recorded code can be counted: %s",
				      counting->functions.count
					      ? counting->functions.items[0].refusal
					      : "all its time is in MPI, OpenMP or the kernel"),
			    "The run is as it was.");
}

void counting_fini(struct counting *counting)
{
	ARRAY_EACH(function, &counting->functions)
		counted_function_fini(function);
	free(counting->functions.items);
	ARRAY_EACH(planned, &counting->modules)
		output_fini(&planned->out);
	free(counting->modules.items);
	hot_functions_fini(&counting->hot);
	interner_fini(&counting->texts);
	resolver_fini(&counting->resolver);
}
