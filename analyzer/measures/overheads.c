#include "measures/overheads.h"

#include "base/text.h"
#include "measures/run_metrics.h"
#include "names/libraries.h"
#include "names/runtimes.h"
#include "profile/call_paths.h"
#include "profile/hot_code.h"

// Paths are slow to load, and a few runs show well enough where a twentieth of the time goes.
#define MOST_RUNS 3

/** What is known while one run is read. */
struct loading {
	struct overheads *overheads;
	const struct table *table;
	uint32_t variant;
	uint32_t run;
	double runs; // of the variant, that are read
	const struct profile *profile;
	struct call_paths paths;
	struct hot_code code;
	struct map by_caller;   // from a call's address to an enum overhead
	struct map into_openmp; // keyed by the addresses that call the OpenMP runtime
	struct map callees;     // from a call's address to a frame of the program that it calls
	struct map regions; // from an address to the frame of the parallel region that it starts
	struct map sites;   // from {a name or a row, an enum overhead} to an index
};

static void loading_fini(struct loading *loading)
{
	call_paths_fini(&loading->paths);
	hot_code_fini(&loading->code);
	map_fini(&loading->by_caller);
	map_fini(&loading->into_openmp);
	map_fini(&loading->callees);
	map_fini(&loading->regions);
	map_fini(&loading->sites);
}

static const struct table_row *row_of(const struct loading *loading, uint32_t frame)
{
	uint32_t number = loading->table->match.placements[loading->run][frame].any_row;
	ARRAY_EACH(row, &loading->table->rows)
		if (row->number == number)
			return row;
	return NULL;
}

static bool is_system_header(const char *file)
{
	return starts_with(file, "/usr/include/") || strstr(file, "/include/c++/");
}

/** The name of a line, which is the user's own where system headers were inlined into that. */
static const char *name_line(struct loading *loading, uint32_t frame, const char *file,
			     uint32_t line)
{
	const struct profile *profile = loading->profile;
	const struct profile_frame *frames = profile->frames.items;
	for (; file && is_system_header(file) && frames[frame].outer != NONE;
	     frame = frames[frame].outer) {
		line = frames[frame].call_line;
		file = profile->functions.items[frames[frames[frame].outer].function].file;
	}
	return file && line
		       ? intern_format(&loading->overheads->strings, "%s:%u", base_name(file), line)
		       : NULL;
}

static struct overhead_site *add_site(struct loading *loading, enum overhead overhead,
				      uint32_t frame, const char *name, uint64_t weight_ns)
{
	struct overheads *overheads = loading->overheads;
	uint32_t name_number = name ? interner_number(&overheads->strings, name) + 1 : 0;
	uint32_t *index =
		map_at(&loading->sites, map_pair(frame, name_number * OVERHEADS + overhead));
	if (*index == NONE) {
		const struct profile_function *function =
			profile_outermost(loading->profile, frame);
		*index =
			ARRAY_PUSH(&overheads->sites,
				   (struct overhead_site){
					   .overhead = overhead,
					   .variant = loading->variant,
					   .name = name,
					   .row = row_of(loading, frame),
					   .producer = profile_producer(loading->profile, function),
					   .is_fortran = function->language == LANGUAGE_FORTRAN});
	}
	overheads->sites.items[*index].cpu_s += (double)weight_ns / 1e9 / loading->runs;
	return &overheads->sites.items[*index];
}

static struct overhead_site *add_address(struct loading *loading, enum overhead overhead,
					 const struct address_row *address, uint64_t weight_ns)
{
	const char *file = address->file == NONE ? NULL : loading->paths.files.items[address->file];
	return add_site(loading, overhead, address->frame,
			name_line(loading, address->frame, file, address->line), weight_ns);
}

/** What the function that holds a frame's code is. */
struct frame_facts {
	enum overhead overhead;
	enum category category;
	bool is_known;
	bool is_program;
	bool unmaps;
};

static struct frame_facts facts_of(const struct profile *profile, uint32_t frame)
{
	const char *symbol = profile_outermost(profile, frame)->name;
	struct frame_facts facts = {.overhead = overhead_of_call(symbol),
				    .category = frame_category(profile, frame),
				    .is_known = true,
				    .unmaps = symbol_unmaps(symbol)};
	facts.is_program = facts.category == CATEGORY_APPLICATION && !facts.overhead &&
			   !symbol_is_standard(symbol);
	return facts;
}

/**
 * What the instruction at @caller calls. A path may not show it: libgomp's entry points jump to
 * functions that have no names.
 */
static enum overhead overhead_by_instruction(struct loading *loading, uint32_t caller,
					     uint32_t callee_frame)
{
	const struct profile *profile = loading->profile;
	const struct address_row *address = &loading->paths.addresses.items[caller];
	const struct profile_frame *callee =
		profile_outermost_frame(profile, &profile->frames.items[callee_frame]);
	ARRAY_EACH(call, &loading->code.calls)
		if (call->frame == address->frame && call->line == address->line &&
		    call->callee_frame == (uint32_t)(callee - profile->frames.items))
			return overhead_of_call(call->callee);
	return OVERHEAD_NONE;
}

/** Note what the program's instruction at @caller calls, given one frame that lies below it. */
static void note_call(struct loading *loading, uint32_t caller, uint32_t callee_frame,
		      const struct frame_facts *callee)
{
	if (callee->is_program)
		*map_at(&loading->callees, caller) = callee_frame;
	if (callee->category != CATEGORY_OPENMP && callee->category != CATEGORY_SYSTEM &&
	    callee->category != CATEGORY_MEMORY)
		return;
	if (callee->category == CATEGORY_OPENMP)
		*map_at(&loading->into_openmp, caller) = true;
	uint32_t *known = map_at(&loading->by_caller, caller);
	if (*known == NONE || *known == OVERHEAD_NONE)
		*known = callee->overhead ? callee->overhead
					  : overhead_by_instruction(loading, caller, callee_frame);
}

/** Where a path stands, at one of its nodes. */
struct path_state {
	uint32_t site; // the last address in the program's own code, or NONE
	enum overhead overhead;
	bool in_program;
	bool in_service; // MPI, or input and output, whose use of the allocator is their own affair
};

static struct path_state next_state(struct loading *loading, struct path_state state,
				    uint32_t address, const struct frame_facts *facts,
				    bool leads_to_program)
{
	if (facts->is_program)
		return (struct path_state){.site = address, .in_program = true};
	uint32_t frame = loading->paths.addresses.items[address].frame;
	state.in_service |= facts->category == CATEGORY_MPI || facts->category == CATEGORY_IO;
	if (!state.overhead && !state.in_service) {
		// A fork also runs the region's body, which may end by jumping to a barrier.
		if (facts->overhead != OVERHEAD_FORK || !leads_to_program)
			state.overhead = facts->overhead;
		if (!facts->overhead && state.in_program) {
			uint32_t called = map_get(&loading->by_caller, state.site);
			if (called != NONE && called != OVERHEAD_FORK)
				state.overhead = called;
		}
	}
	if (facts->unmaps && state.overhead != OVERHEAD_TRIM && !state.in_service)
		state.overhead =
			state.overhead == OVERHEAD_ALLOCATOR ? OVERHEAD_TRIM : OVERHEAD_OWN_UNMAP;
	if (state.overhead == OVERHEAD_FORK &&
	    starts_with(profile_outermost(loading->profile, frame)->name, "GOMP_parallel_end"))
		state = (struct path_state){.site = state.site, .in_service = true};
	state.in_program = false;
	return state;
}

/**
 * Charge the start of a region to that region's directive, if a path has shown which it is. gcc
 * gives the call itself the line of some statement before it.
 */
static void add_fork(struct loading *loading, uint32_t site, uint64_t weight_ns)
{
	uint32_t frame = map_get(&loading->regions, site);
	const struct profile_function *region =
		frame == NONE ? NULL : profile_outermost(loading->profile, frame);
	if (region && region->file && region->line)
		add_site(loading, OVERHEAD_FORK, frame,
			 name_line(loading, frame, region->file, region->line), weight_ns);
	else
		add_address(loading, OVERHEAD_FORK, &loading->paths.addresses.items[site],
			    weight_ns);
}

static void add_paths(struct loading *loading)
{
	const struct call_paths *paths = &loading->paths;
	const struct address_row *addresses = paths->addresses.items;
	AUTO_FREE struct frame_facts *facts =
		xcalloc(loading->profile->frames.count, sizeof *facts);
	AUTO_FREE bool *node_leads = xcalloc(paths->nodes.count, sizeof *node_leads);
	AUTO_FREE bool *address_leads = xcalloc(paths->addresses.count, sizeof *address_leads);
	for (uint32_t i = paths->nodes.count; i--;) {
		const struct path_row *node = &paths->nodes.items[i];
		uint32_t frame = addresses[node->address].frame;
		if (!facts[frame].is_known)
			facts[frame] = facts_of(loading->profile, frame);
		address_leads[node->address] |= node_leads[i];
		if (node->parent != NONE)
			node_leads[node->parent] |= node_leads[i] || facts[frame].is_program;
	}

	ARRAY_EACH(node, &paths->nodes) {
		if (node->parent == NONE)
			continue;
		uint32_t caller = paths->nodes.items[node->parent].address;
		uint32_t frame = addresses[node->address].frame;
		if (facts[addresses[caller].frame].is_program)
			note_call(loading, caller, frame, &facts[frame]);
	}

	AUTO_FREE struct path_state *states = xcalloc(paths->nodes.count, sizeof *states);
	for (uint32_t i = 0; i < paths->nodes.count; i++) {
		const struct path_row *node = &paths->nodes.items[i];
		uint32_t frame = addresses[node->address].frame;
		struct path_state before = node->parent == NONE ? (struct path_state){.site = NONE}
								: states[node->parent];
		states[i] = next_state(loading, before, node->address, &facts[frame],
				       address_leads[node->address]);
		if (facts[frame].is_program && !before.in_program && before.site != NONE)
			*map_at(&loading->regions, before.site) = frame;
	}
	for (uint32_t i = 0; i < paths->nodes.count; i++) {
		const struct path_row *node = &paths->nodes.items[i];
		enum category own = facts[addresses[node->address].frame].category;
		enum overhead overhead = states[i].overhead;
		// The runtime's teams and tasks are no memory of the program's. libgomp ends a
		// region by jumping to free(), which then seems to be what the program called.
		if (overhead == OVERHEAD_ALLOCATOR && states[i].site != NONE &&
		    map_get(&loading->into_openmp, states[i].site) != NONE)
			overhead = OVERHEAD_NONE;
		if (!overhead && (own == CATEGORY_IO || own == CATEGORY_SYSTEM))
			overhead = OVERHEAD_SYSTEM_CALL;
		if (!node->self_ns || !overhead || states[i].site == NONE)
			continue;
		if (overhead == OVERHEAD_FORK) {
			add_fork(loading, states[i].site, node->self_ns);
			continue;
		}
		struct overhead_site *site =
			add_address(loading, overhead, &addresses[states[i].site], node->self_ns);
		uint32_t callee = map_get(&loading->callees, states[i].site);
		if (callee != NONE && !site->callee_row)
			site->callee_row = row_of(loading, callee);
	}
}

/** Compilers write most atomic updates in line. A sample lands on one, or just after it. */
static void add_atomic_instructions(struct loading *loading)
{
	const struct profile *profile = loading->profile;
	const struct instruction_row *atomic = NULL;
	const uint64_t longest_instruction = 15;
	ARRAY_EACH(instruction, &loading->code.instructions) {
		bool is_atomic = instruction_is_atomic(instruction->text);
		if (is_atomic)
			atomic = instruction;
		if (atomic && instruction->self_ns &&
		    instruction->address - atomic->address <= longest_instruction &&
		    facts_of(profile, atomic->frame).is_program) {
			uint32_t function = profile->frames.items[atomic->frame].function;
			add_site(loading, OVERHEAD_ATOMIC, atomic->frame,
				 name_line(loading, atomic->frame,
					   profile->functions.items[function].file, atomic->line),
				 instruction->self_ns);
		}
		if (!is_atomic)
			atomic = NULL;
	}
}

static struct error *load_run(struct loading *loading)
{
	const struct run *run = &loading->table->variants->runs.items[loading->run];
	const struct profile_summary *summary = &run->profile.summary;
	loading->profile = &run->profile;
	TRY(call_paths_load(&loading->paths, run->path, &run->profile));
	bool has_teams = summary->workers > summary->ranks;
	TRY(hot_code_load(&loading->code, run->path, &run->profile, has_teams));
	add_paths(loading);
	add_atomic_instructions(loading);
	ARRAY_EACH(address, &loading->paths.addresses)
		if (address->subnormal_ns)
			add_address(loading, OVERHEAD_SUBNORMAL, address, address->subnormal_ns);
	return NULL;
}

struct error *overheads_load(struct overheads *overheads, const struct table *table)
{
	const variant_list *variants = table->variants;
	for (uint32_t index = 0; index < variants->count && !variants->stretch.is_cut; index++) {
		const struct variant *variant = &variants->items[index];
		uint32_t runs = variant->runs < MOST_RUNS ? variant->runs : MOST_RUNS;
		for (uint32_t i = 0; i < runs && variant_has_paths(variants, index); i++) {
			AUTO(loading_fini)
			struct loading loading = {.overheads = overheads,
						  .table = table,
						  .variant = index,
						  .run = variant->first_run + i,
						  .runs = runs};
			TRY(load_run(&loading));
		}
	}
	return NULL;
}

void overheads_fini(struct overheads *overheads)
{
	free(overheads->sites.items);
	interner_fini(&overheads->strings);
}

double overheads_cpu_s(const struct overheads *overheads, uint32_t variant, enum overhead overhead)
{
	double cpu_s = 0;
	ARRAY_EACH(site, &overheads->sites)
		cpu_s += site->variant == variant && site->overhead == overhead ? site->cpu_s : 0;
	return cpu_s;
}

/**
 * The reference library does its arithmetic in the routines themselves. A tuned one of the same
 * name hands it to kernels, in that file or in another.
 */
static double reference_blas_ns(const struct profile *profile)
{
	double routines_ns = 0, others_ns = 0;
	ARRAY_EACH(module, &profile->modules)
		if (library_is_tuned_blas(base_name(module->path)))
			return 0;
	for (uint32_t frame = 0; frame < profile->frames.count; frame++) {
		const struct profile_function *function = profile_outermost(profile, frame);
		uint64_t self_ns = profile->frames.items[frame].self_ns;
		if (!self_ns || !library_is_plain_blas(
					base_name(profile->modules.items[function->module].path)))
			continue;
		*(symbol_is_blas_routine(function->name) ? &routines_ns : &others_ns) +=
			(double)self_ns;
	}
	const double least_ratio = 4;
	return routines_ns > least_ratio * others_ns ? routines_ns : 0;
}

double reference_blas_cpu_s(const struct table *table, uint32_t variant)
{
	double sum_ns = 0;
	EACH_RUN(run, table->variants, variant)
		if (!table->variants->runs.items[run].imported)
			sum_ns += reference_blas_ns(&table->variants->runs.items[run].profile);
	return sum_ns / 1e9 / table->variants->items[variant].runs;
}
