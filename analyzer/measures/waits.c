#include "measures/waits.h"

#include "compare/preemption.h"
#include "measures/run_metrics.h"
#include "names/runtimes.h"
#include "profile/call_paths.h"

#include <math.h>

#define PATH_NAMES 6

// A note tells of waits that were cut to less than this share.
#define NOTED_SCALE 0.95

double waits_blocked_s(const struct table *table, uint32_t variant)
{
	double blocked_s = table_idle_s(table, variant) - preemption_seconds(table, variant);
	return blocked_s < 0 ? 0 : blocked_s;
}

/** The kinds of waits, in the order in which they get their part of a run's blocked time. */
enum claim {
	CLAIM_STANDSTILL, // No thread of the process ran, so its CPUs were surely idle.
	CLAIM_TIMED,      // Another thread may have had the CPU meanwhile.
	CLAIM_INFERRED,   // The wait is what a team's threads had left over.
	CLAIMS,
};

struct loading {
	struct waits *waits;
	const struct table *table;
	const struct table_row **rows; // by number
	uint32_t variant;
	uint32_t run;
	const struct profile *profile;
	struct call_paths paths;
	double blocked_s; // of the run
};

static struct wait_row *row_for(struct waits *waits, uint64_t key, struct wait_row row)
{
	uint32_t *index = map_at(&waits->by_key, key);
	if (*index == NONE) {
		row.cells = xcalloc(waits->variants, sizeof *row.cells);
		*index = ARRAY_PUSH(&waits->rows, row);
	}
	return &waits->rows.items[*index];
}

static struct wait_row *plain_row(struct waits *waits, const char *name, bool is_named)
{
	return row_for(
		waits, map_pair(1, interner_number(&waits->strings, name)),
		(struct wait_row){
			.name = name, .label = name, .is_named = is_named, .is_runtime = is_named});
}

static struct wait_row *function_row(const struct loading *loading, uint32_t number)
{
	const struct table *table = loading->table;
	const struct match_row *row = &table->match.rows.items[number];
	return row_for(loading->waits, number,
		       (struct wait_row){.name = row->name,
					 .label = table->path_labels[number],
					 .module = row->module,
					 .function = loading->rows[number],
					 .is_named = true,
					 .is_runtime = true});
}

static void add_call(struct wait_cell *cell, const char *call, double seconds)
{
	cell->blocked_s += seconds;
	ARRAY_EACH(part, &cell->calls) {
		if (part->name == call) {
			part->seconds += seconds;
			return;
		}
	}
	ARRAY_PUSH(&cell->calls, (struct named_part){call, seconds});
}

static uint32_t frame_of(const struct loading *loading, uint32_t node)
{
	return loading->paths.addresses.items[loading->paths.nodes.items[node].address].frame;
}

/** The row of @node if that is the application's own code, else NONE. */
static uint32_t own_row(const struct loading *loading, uint32_t node)
{
	uint32_t frame = frame_of(loading, node);
	const char *symbol = profile_outermost(loading->profile, frame)->name;
	if (frame_category(loading->profile, frame) != CATEGORY_APPLICATION ||
	    symbol_is_standard(symbol))
		return NONE;
	return loading->table->match.placements[loading->run][frame].any_row;
}

static const char *describe_path(const struct loading *loading, uint32_t node)
{
	AUTO_BUFFER struct buffer text = {0};
	for (uint32_t count = 0, previous = NONE; node != NONE && count < PATH_NAMES;
	     node = loading->paths.nodes.items[node].parent) {
		uint32_t row = own_row(loading, node);
		if (row == NONE || row == previous)
			continue;
		buffer_separate(&text, " < ");
		buffer_add(&text, loading->table->path_labels[previous = row]);
		count++;
	}
	return intern(&loading->waits->strings, text.bytes);
}

static void add_wait(const struct loading *loading, uint32_t leaf, double seconds)
{
	const struct path_row *nodes = loading->paths.nodes.items;
	struct interner *strings = &loading->waits->strings;
	const char *call = profile_outermost(loading->profile, frame_of(loading, leaf))->name;
	bool is_inferred = strcmp(call, NAME_BARRIER) == 0;
	enum category within = is_inferred ? CATEGORY_OPENMP : CATEGORY_OTHER;
	call = is_inferred ? "OpenMP barrier" : call;
	uint32_t caller = NONE;
	for (uint32_t node = nodes[leaf].parent; node != NONE; node = nodes[node].parent) {
		uint32_t frame = frame_of(loading, node);
		enum category category = frame_category(loading->profile, frame);
		const char *symbol = profile_outermost(loading->profile, frame)->name;
		// MPI calls other libraries, whose code may pass for the application's.
		if (category == CATEGORY_MPI) {
			AUTO_FREE char *name = mpi_call_name(symbol);
			call = name ? intern(strings, name) : within == CATEGORY_MPI ? call : "MPI";
			within = CATEGORY_MPI;
			caller = NONE;
		} else if (caller == NONE && category == CATEGORY_OPENMP &&
			   within != CATEGORY_MPI) {
			call = openmp_takes_lock(symbol)   ? "OpenMP lock"
			       : within == CATEGORY_OPENMP ? call
							   : "OpenMP barrier";
			within = CATEGORY_OPENMP;
		} else if (caller == NONE && own_row(loading, node) != NONE) {
			caller = node;
		}
	}
	struct wait_row *row = caller != NONE
				       ? function_row(loading, own_row(loading, caller))
				       : plain_row(loading->waits,
						   within == CATEGORY_OPENMP ? "(OpenMP runtime)"
						   : within == CATEGORY_MPI  ? "(MPI library)"
									     : "(caller unknown)",
						   true);
	row->is_runtime &= within != CATEGORY_OTHER;
	struct wait_cell *cell = &row->cells[loading->variant];
	add_call(cell, intern(strings, call), seconds);
	if (caller != NONE && seconds > cell->path_s) {
		cell->path = describe_path(loading, caller);
		cell->path_s = seconds;
	}
}

static bool is_mark(const struct loading *loading, uint32_t node, const char *name)
{
	const struct profile_function *function =
		profile_outermost(loading->profile, frame_of(loading, node));
	return function->kind == FUNCTION_NAMELESS && strcmp(function->name, name) == 0;
}

/** Add the waits of one run, cut to its blocked time. */
static void add_waits(const struct loading *loading)
{
	const struct path_row *nodes = loading->paths.nodes.items;
	uint32_t count = loading->paths.nodes.count;
	double seconds_per_ns = 1e-9 / (double)loading->profile->summary.width;
	AUTO_FREE enum claim *claims = xcalloc(count, sizeof *claims);
	double claimed_s[CLAIMS] = {0}, scales[CLAIMS], left_s = loading->blocked_s;
	for (uint32_t node = 0; node < count; node++) {
		claims[node] = nodes[node].parent != NONE ? claims[nodes[node].parent]
			       : is_mark(loading, node, NAME_STANDSTILL) ? CLAIM_STANDSTILL
			       : is_mark(loading, node, NAME_BARRIER)    ? CLAIM_INFERRED
									 : CLAIM_TIMED;
		claimed_s[claims[node]] += (double)nodes[node].self_ns * seconds_per_ns;
	}
	for (int claim = 0; claim < CLAIMS; claim++) {
		scales[claim] = claimed_s[claim] > left_s ? left_s / claimed_s[claim] : 1;
		left_s = fmax(left_s - claimed_s[claim], 0);
	}
	double timed_s = claimed_s[CLAIM_STANDSTILL] + claimed_s[CLAIM_TIMED];
	loading->waits->is_scaled[loading->variant] |= loading->blocked_s < NOTED_SCALE * timed_s;

	double runs = loading->table->variants->items[loading->variant].runs;
	for (uint32_t node = 0; node < count; node++)
		if (nodes[node].self_ns)
			add_wait(loading, node,
				 (double)nodes[node].self_ns * seconds_per_ns *
					 scales[claims[node]] / runs);
}

static struct error *add_run(struct loading loading)
{
	const struct run *run = &loading.table->variants->runs.items[loading.run];
	loading.profile = &run->profile;
	loading.blocked_s = preemption_blocked_s(run);
	struct error *error = call_paths_load_waits(&loading.paths, run->path, &run->profile);
	if (!error)
		add_waits(&loading);
	call_paths_fini(&loading.paths);
	return error;
}

static int compare_parts(const void *a, const void *b)
{
	const struct named_part *left = a, *right = b;
	return left->seconds != right->seconds ? ORDER(right->seconds, left->seconds)
					       : strcmp(left->name, right->name);
}

/** Make the rows of @variant add up to its blocked time. */
static void balance(struct waits *waits, const struct table *table, uint32_t variant)
{
	double blocked_s = waits_blocked_s(table, variant), named_s = 0;
	if (isnan(blocked_s))
		blocked_s = fmax(table_idle_s(table, variant), 0);
	ARRAY_EACH(row, &waits->rows)
		named_s += row->cells[variant].blocked_s;
	double scale = named_s > blocked_s ? blocked_s / named_s : 1;
	ARRAY_EACH(row, &waits->rows) {
		struct wait_cell *cell = &row->cells[variant];
		cell->blocked_s *= scale;
		ARRAY_EACH(part, &cell->calls)
			part->seconds *= scale;
		ARRAY_SORT(&cell->calls, compare_parts);
	}
	plain_row(waits, "(unnamed)", false)->cells[variant].blocked_s =
		fmax(blocked_s - named_s, 0);
}

struct error *waits_load(struct waits *waits, const struct table *table)
{
	const variant_list *variants = table->variants;
	waits->variants = variants->count;
	waits->is_recorded = xcalloc(variants->count, sizeof(bool));
	waits->is_scaled = xcalloc(variants->count, sizeof(bool));
	AUTO_FREE const struct table_row **rows =
		xcalloc(table->match.rows.count, sizeof(struct table_row *));
	ARRAY_EACH(row, &table->rows)
		rows[row->number] = row;
	for (uint32_t variant = 0; variant < variants->count && !variants->stretch.is_cut;
	     variant++) {
		bool is_recorded = true;
		EACH_RUN(run, variants, variant)
			is_recorded &= variants->runs.items[run].profile.summary.has_waits;
		if (!(waits->is_recorded[variant] = is_recorded))
			continue;
		EACH_RUN(run, variants, variant)
			TRY(add_run((struct loading){.waits = waits,
						     .table = table,
						     .rows = rows,
						     .variant = variant,
						     .run = run}));
		balance(waits, table, variant);
	}
	return NULL;
}

void waits_fini(struct waits *waits)
{
	ARRAY_EACH(row, &waits->rows) {
		for (uint32_t variant = 0; variant < waits->variants; variant++)
			free(row->cells[variant].calls.items);
		free(row->cells);
	}
	free(waits->rows.items);
	map_fini(&waits->by_key);
	interner_fini(&waits->strings);
	free(waits->is_recorded);
	free(waits->is_scaled);
}
