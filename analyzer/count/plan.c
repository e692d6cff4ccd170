#include "count/plan.h"

#include "base/files.h"
#include "base/text.h"
#include "count/copy.h"
#include "count/probes.h"
#include "names/category.h"
#include "names/libraries.h"
#include "profile/records.h"

#include <stdio.h>

#define MAX_CODE_SIZE (2u << 20)

// A function of a well-known library is counted if it has this share of the time. In the user's own
// code, one sample is enough.
#define LIBRARY_SHARE 0.0002
#define MATTERING_SHARE 0.01
#define MAPPED_SHARE 0.005 // a loop with this share gets a map of the memory that it uses

static bool is_program(const struct profile_module *module)
{
	return module->kind == MODULE_BINARY || module->kind == MODULE_PROGRAM;
}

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
		if (!is_program(module) || !plan_module(counting, index))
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
	return function->size && (is_program(module) || module->kind == MODULE_LIBRARY) &&
	       category != CATEGORY_MPI && category != CATEGORY_OPENMP &&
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

/** Code that is made at run time may be copied from a hand-written function, patches and all. */
static bool may_be_pattern(struct counting *counting, const struct hot_function *hot)
{
	const struct resolver_module *module = &counting->resolver.modules.items[hot->module];
	const struct profile_function *function = profile_outermost(counting->profile, hot->frame);
	return !function->signature &&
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
		if (is_program(module))
			return error_advise(
				error_new("%s, which was recorded, is gone", module->path),
				"Put it back, or name its new path in the command.");
	}
	return NULL;
}

struct function_range {
	struct range range;
	struct counted_function *function;
};

typedef ARRAY(struct function_range) function_range_list;

static void note_jump(uint64_t source, uint64_t target, void *argument)
{
	const function_range_list *ranges = argument;
	if (target < ranges->items[0].range.start ||
	    target >= ranges->items[ranges->count - 1].range.end)
		return;
	const struct function_range *found = RANGE_FIND(ranges, target);
	if (found && (source < found->range.start || source >= found->range.end))
		counted_function_add_entry(found->function, target);
}

/** A function's cold part jumps back into it, and hand-written functions jump into one another. */
static void find_entries(const struct resolver_module *module, function_range_list *ranges)
{
	ARRAY_SORT(ranges, range_compare);
	bool short_too = library_is_glibc(base_name(module->recorded.path));
	range_list code = {0};
	binary_code_ranges(&module->binary, &code);
	ARRAY_EACH(range, &code) {
		const uint8_t *bytes =
			binary_bytes(&module->binary, range->start, range->end - range->start);
		if (bytes)
			ranges->items[0].function->machine->find_jumps(
				bytes, range->start, range->end - range->start, short_too,
				note_jump, ranges);
	}
	free(code.items);
}

/** Give maps to the hot loops. This also checks that each sample lies at an instruction. */
static void place_samples(struct counting *counting, struct counted_function *function,
			  double total_ns)
{
	const struct flow *flow = &function->flow;
	AUTO_FREE double *loop_ns = xcalloc(flow->blocks.count, sizeof *loop_ns);
	ARRAY_EACH(id, &function->hot->addresses) {
		const struct address *address = &counting->resolver.addresses.items[*id];
		uint32_t op = flow_find(flow, address->value);
		if (op == NONE)
			function->refusal = "its code could not be disassembled";
		else if (flow_loop_of(flow, flow->block_of[op]) != NONE)
			loop_ns[flow_loop_of(flow, flow->block_of[op])] += (double)address->self_ns;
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

static void copy_module(struct counting *counting, struct planned_module *planned, double total_ns)
{
	const struct resolver_module *module = &counting->resolver.modules.items[planned->module];
	AUTO_ARRAY function_range_list ranges = {0};
	ARRAY_EACH(function, &counting->functions) {
		if (function->hot->module != planned->module || function->refusal)
			continue;
		counted_function_init(function, function->hot, module);
		if (!function->refusal)
			ARRAY_PUSH(&ranges,
				   (struct function_range){function->hot->range, function});
	}
	if (!ranges.count)
		return;
	find_entries(module, &ranges);
	ARRAY_EACH(range, &ranges) {
		const uint32_t most_per_instruction = 8;
		struct counted_function *function = range->function;
		counted_function_cut(function);
		probes_choose(function, module);
		place_samples(counting, function, total_ns);
		if (counting->counter_count + most_per_instruction * function->flow.count >
		    COUNT_MAX_COUNTERS)
			function->refusal = "other functions have reached the limit on counters";
		if (!function->refusal)
			copy_function(function, &planned->out, &counting->counter_count);
	}
}

struct error *counting_init(struct counting *counting, struct profile *profile, const char *path,
			    const string_list *words)
{
	*counting = (struct counting){profile, path, .counter_count = COUNT_FIRST_COUNTER};
	TRY(resolver_reopen(&counting->resolver, profile, path));
	TRY(find_programs(counting, words));
	double total_ns = (double)hot_functions_list(&counting->hot, &counting->resolver);
	TRY(choose_functions(counting, total_ns));
	struct error *error = hot_functions_disassemble(&counting->hot, &counting->resolver,
							binary_native_machine(), &counting->texts);
	if (error)
		return error_advise(error_wrap(error, "counting needs a disassembler"),
				    "Install binutils, or name its objdump in " OBJDUMP_VARIABLE
				    ".");
	ARRAY_EACH(planned, &counting->modules)
		copy_module(counting, planned, total_ns);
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

static struct count_array add_array(struct buffer *file, const void *items, size_t count,
				    size_t size)
{
	buffer_add_bytes(file, (const char[8]){0}, -file->length % 8);
	struct count_array array = {file->length, count};
	if (count)
		buffer_add_bytes(file, items, count * size);
	return array;
}

#define ADD_ARRAY(file, array) add_array(file, (array).items, (array).count, sizeof *(array).items)

struct error *counting_write_plan(const struct counting *counting, const char *path,
				  uint32_t roof_threads, const struct buffer *cpus)
{
	AUTO_FREE struct count_plan *plan = xcalloc(1, sizeof *plan);
	AUTO_BUFFER struct buffer file = {0};
	buffer_add_bytes(&file, plan, sizeof *plan);
	ARRAY_EACH(planned, &counting->modules) {
		const struct resolver_module *module =
			&counting->resolver.modules.items[planned->module];
		struct count_module *entry = &plan->modules[plan->module_count++];
		snprintf(entry->name, sizeof entry->name, "%s", base_name(module->recorded.path));
		snprintf(entry->build_id, sizeof entry->build_id, "%.40s",
			 module->recorded.build_id);
		entry->file_size = module->recorded.file_size;
		entry->modified_s = module->recorded.modified_ns / 1000000000u;
		entry->is_program = is_program(&counting->profile->modules.items[planned->module]);
		entry->has_hook =
			module->binary.elf && binary_imports(&module->binary, "__gmon_start__");
		entry->code =
			add_array(&file, planned->out.code.bytes, planned->out.code.length, 1);
		entry->fixups = ADD_ARRAY(&file, planned->out.fixups);
		entry->patches = ADD_ARRAY(&file, planned->out.patches);
		entry->origins = ADD_ARRAY(&file, planned->out.origins);
	}
	plan->magic = COUNT_MAGIC;
	plan->size = file.length;
	plan->counter_count = counting->counter_count;
	plan->map_count = counting->map_count;
	plan->roof_threads = roof_threads;
	memcpy(plan->roof_cpus, buffer_text(cpus),
	       cpus->length < sizeof plan->roof_cpus ? cpus->length : sizeof plan->roof_cpus);
	memcpy(file.bytes, plan, sizeof *plan);
	return file_write(path, &file);
}
