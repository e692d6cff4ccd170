#include "measures/loops_spots.h"

#include "base/text.h"
#include "profile/hot_code.h"
#include "profile/reader.h"

#include <math.h>

#define SMALL_FUNCTION_SIZE 1024

struct loading {
	struct spots *spots;
	const struct table *table;
	const struct table_row **rows; // by their number in the match
	uint32_t variant;
	uint32_t run;
	enum spot_kind kind;
	double total_ns;
	struct map calls;        // by their place and callee, in this variant
	struct map work_by_loop; // in the variant's counted run, from {frame, address}
};

static struct spot *spot_for(struct loading *loading, const char *key, struct spot wanted)
{
	struct spots *spots = loading->spots;
	uint32_t *first = map_at(&spots->by_key, interned_key(key));
	for (uint32_t at = *first; at != NONE; at = spots->all.items[at].namesake) {
		struct spot *spot = &spots->all.items[at];
		if (!spot->text)
			spot->text = wanted.text;
		if (!wanted.text || spot->text == wanted.text)
			return spot;
	}
	wanted.namesake = *first;
	wanted.cells = xcalloc(loading->table->variants->count, sizeof *wanted.cells);
	*first = ARRAY_PUSH(&spots->all, wanted);
	return &spots->all.items[*first];
}

static uint64_t loop_key(uint32_t frame, uint64_t address)
{
	return map_pair(frame, (uint32_t)address);
}

/** A loop whose code lies in several functions is counted whole only if all of those are. */
static void add_work(const struct loading *loading, const struct spot_record *record,
		     struct spot_cell *cell)
{
	const struct run *run = &loading->table->variants->runs.items[loading->run];
	if (!record->address ||
	    run != variant_counted_run(loading->table->variants, loading->variant))
		return;
	uint32_t index = map_get(&loading->work_by_loop, loop_key(record->frame, record->address));
	if (index != NONE) {
		work_add_record(&cell->work, &run->profile.counting.loops.items[index]);
		return;
	}
	cell->work.lacks_flops = cell->work.lacks_bytes = true;
	cell->work.reason =
		cell->work.reason ? cell->work.reason : "its code, or some of it, was not counted";
}

static uint64_t address_key(const struct table *table, uint32_t run, uint32_t frame,
			    uint64_t address)
{
	// This is a hash, but no two of the few keys will share one.
	uint32_t module =
		profile_outermost(&table->variants->runs.items[run].profile, frame)->module;
	return map_pair(run, module) * 0x9e3779b97f4a7c15ull + address;
}

uint32_t spots_find_loop(const struct spots *spots, const struct table *table, uint32_t run,
			 uint32_t frame, uint64_t address)
{
	return address ? map_get(&spots->by_address, address_key(table, run, frame, address))
		       : NONE;
}

const struct spot *spots_find_code(const struct spots *spots, const struct table_row *row)
{
	uint32_t index = map_get(&spots->by_address, row->number);
	return index == NONE ? NULL : &spots->all.items[index];
}

/** A loop that was inlined into several functions has a trait if one of them has. */
static void add_traits(struct spot_cell *cell, const struct code_traits *traits,
		       struct interner *strings)
{
	struct code_traits *sum = &cell->traits;
	sum->branches |= traits->branches;
	sum->takes_extreme |= traits->takes_extreme;
	sum->carries_value |= traits->carries_value;
	sum->is_legacy |= traits->is_legacy;
	sum->is_unoptimised |= traits->is_unoptimised;
	sum->has_remarks |= traits->has_remarks;
	sum->doubt = traits->doubt ? intern(strings, traits->doubt) : sum->doubt;
}

static void add_spot(const struct spot_record *record, void *argument)
{
	struct loading *loading = argument;
	const struct table *table = loading->table;
	const struct profile *profile = &table->variants->runs.items[loading->run].profile;
	struct interner *strings = &loading->spots->strings;
	struct spot spot = {.file = intern(strings, record->file),
			    .line = record->line,
			    .text = intern(strings, record->text)};
	uint32_t frame = record->frame;
	double self_ns = (double)record->self_ns;
	struct mix mix = {0};
	for (int part = 0; record->mix_ns[MIX_ALL] != UNKNOWN && part < MIX_PARTS; part++)
		mix.ns[part] = (double)record->mix_ns[part];

	const struct profile_module *module =
		&profile->modules.items
			 [profile->functions.items[profile->frames.items[frame].function].module];
	uint32_t number = table->match.placements[loading->run][frame].any_row;
	spot.row = loading->rows[number];
	spot.function = spot.row ? spot.row->label : table->match.rows.items[number].name;
	spot.name = spot.file ? intern_format(strings, "%s:%u", base_name(spot.file), spot.line)
			      : intern_format(strings, "%s+0x%llx", base_name(module->path),
					      (unsigned long long)record->address);
	bool is_code = loading->kind == SPOT_CODE;
	const char *key = intern_format(strings, "%u/%s/%s", number,
					spot.file || is_code ? "" : module->build_id,
					is_code ? "" : spot.name);
	struct spot *found = spot_for(loading, key, spot);
	if (loading->kind != SPOT_LINE)
		*map_at(&loading->spots->by_address,
			is_code ? number
				: address_key(table, loading->run, frame, record->address)) =
			(uint32_t)(found - loading->spots->all.items);
	struct spot_cell *cell = &found->cells[loading->variant];
	if (!cell->build_id && loading->kind != SPOT_LINE) {
		cell->producer = profile_producer(profile, profile_outermost(profile, frame));
		cell->is_fortran = profile_outermost(profile, frame)->language == LANGUAGE_FORTRAN;
	}
	add_traits(cell, &record->traits, strings);
	double share = 1.0 / table->variants->items[loading->variant].runs;
	cell->cpu_s += share * self_ns * 1e-9;
	cell->time_s += share * self_ns * 1e-9 / fmax((double)profile->summary.width, 1);
	cell->coverage_pct += share * 100 * self_ns / loading->total_ns;
	mix_add(&cell->mix, &mix, share);
	add_work(loading, record, cell);
	cell->build_id = module->build_id;
	if (spot.text)
		cell->text = spot.text;
}

static void add_remark(struct loading *loading, struct remark_record remark)
{
	struct spots *spots = loading->spots;
	uint32_t index =
		spots_find_loop(spots, loading->table, loading->run, remark.frame, remark.loop);
	if (index == NONE)
		return;
	remark.text = intern(&spots->strings, remark.text);
	remark.file = intern(&spots->strings, remark.file);
	remark_record_list *remarks = &spots->all.items[index].cells[loading->variant].remarks;
	ARRAY_EACH(other, remarks)
		if (other->text == remark.text && other->line == remark.line)
			return;
	ARRAY_PUSH(remarks, remark);
}

static void describe_callee(const struct loading *loading, const struct hot_code *code,
			    const struct call_record *record, struct hot_call *call)
{
	const struct profile *profile = &loading->table->variants->runs.items[loading->run].profile;
	const struct profile_function *caller = profile_outermost(profile, record->frame),
				      *callee = profile_outermost(profile, record->callee_frame);
	call->callee_row =
		loading->rows[loading->table->match.placements[loading->run][record->callee_frame]
				      .any_row];
	call->is_small = callee->module == caller->module && callee->size <= SMALL_FUNCTION_SIZE &&
			 strcmp(callee->name, record->callee) == 0;
	call->is_elsewhere = callee->unit && caller->unit && callee->unit != caller->unit;
	ARRAY_EACH(remark, &code->remarks)
		call->is_unseen |= remark->kind == REMARK_NO_DEFINITION &&
				   remark->line == record->line && remark->frame == record->frame;
}

static void add_call(struct loading *loading, const struct hot_code *code,
		     const struct call_record *record)
{
	struct spots *spots = loading->spots;
	const struct table *table = loading->table;
	const struct profile *profile = &table->variants->runs.items[loading->run].profile;
	const struct profile_function *caller = profile_outermost(profile, record->frame);
	uint32_t number = table->match.placements[loading->run][record->frame].any_row;
	uint32_t *index =
		map_at(&loading->calls,
		       interned_key(intern_format(&spots->strings, "%u/%s/%u/%s", number,
						  record->file, record->line, record->callee)));
	if (*index == NONE)
		*index = ARRAY_PUSH(
			&spots->calls,
			(struct hot_call){loading->rows[number], loading->variant, NONE, false,
					  intern(&spots->strings, record->file), record->line,
					  intern(&spots->strings, record->callee),
					  .producer = profile_producer(profile, caller),
					  .is_fortran = caller->language == LANGUAGE_FORTRAN});
	struct hot_call *call = &spots->calls.items[*index];
	call->in_loop |= record->in_loop;
	call->time_s += (double)record->path_ns * 1e-9 / fmax((double)profile->summary.width, 1) /
			table->variants->items[loading->variant].runs;
	if (record->callee_frame != NONE)
		describe_callee(loading, code, record, call);
	if (call->spot == NONE &&
	    (call->spot = spots_find_loop(spots, table, loading->run, record->frame,
					  record->loop)) != NONE)
		ARRAY_PUSH(&spots->all.items[call->spot].cells[loading->variant].calls, *index);
}

static struct error *load_details(struct loading *loading, const struct run *run)
{
	AUTO(hot_code_fini) struct hot_code code = {0};
	TRY(hot_code_load(&code, run->path, &run->profile, false));
	ARRAY_EACH(remark, &code.remarks)
		add_remark(loading, *remark);
	ARRAY_EACH(call, &code.calls)
		add_call(loading, &code, call);
	return NULL;
}

static struct error *load_run(struct loading *loading)
{
	const struct run *run = &loading->table->variants->runs.items[loading->run];
	if (run->imported || loading->table->variants->stretch.is_cut)
		return NULL;
	loading->total_ns = profile_total_ns(&run->profile);
	const work_list *loops = &run->profile.counting.loops;
	for (uint32_t i = 0; i < loops->count; i++)
		*map_at(&loading->work_by_loop,
			loop_key(loops->items[i].frame, loops->items[i].address)) = i;
	struct error *error =
		profile_each_spot(run->path, &run->profile, loading->kind, add_spot, loading);
	map_fini(&loading->work_by_loop);
	return error || loading->kind != SPOT_LOOP ? error : load_details(loading, run);
}

struct error *spots_load(struct spots *spots, const struct table *table, enum spot_kind kind)
{
	spots->variants = table->variants->count;
	AUTO_FREE const struct table_row **rows =
		xcalloc(table->match.rows.count, sizeof(struct table_row *));
	ARRAY_EACH(row, &table->rows)
		rows[row->number] = row;
	for (uint32_t variant = 0; variant < table->variants->count; variant++) {
		struct loading loading = {spots, table, rows, variant, .kind = kind};
		struct error *error = NULL;
		EACH_RUN(run, table->variants, variant) {
			loading.run = run;
			error = error ? error : load_run(&loading);
		}
		map_fini(&loading.calls);
		TRY(error);
	}
	return NULL;
}

void spots_fini(struct spots *spots)
{
	ARRAY_EACH(spot, &spots->all) {
		for (uint32_t variant = 0; variant < spots->variants; variant++) {
			free(spot->cells[variant].remarks.items);
			free(spot->cells[variant].calls.items);
		}
		free(spot->cells);
	}
	free(spots->calls.items);
	map_fini(&spots->by_address);
	free(spots->all.items);
	map_fini(&spots->by_key);
	interner_fini(&spots->strings);
}

double mix_pct(const struct mix *mix, enum mix_part part)
{
	double arithmetic_ns = mix_arithmetic_ns(mix);
	return arithmetic_ns > 0 ? 100 * (mix->ns[part] / arithmetic_ns) : NAN;
}

enum mix_part mix_width(const struct mix *mix)
{
	if (mix_arithmetic_ns(mix) == 0)
		return MIX_ALL;
	enum mix_part commonest = MIX_128;
	for (enum mix_part width = MIX_256; width <= MIX_SVE; width++)
		if (mix->ns[width] > mix->ns[commonest])
			commonest = width;
	return mix_pct(mix, MIX_SCALAR) > 50 ? MIX_SCALAR : commonest;
}

const char *mix_width_name(enum mix_part width)
{
	static const char *const names[] = {NULL, "scalar", "128", "256", "512", "NEON", "SVE"};
	return names[width];
}
