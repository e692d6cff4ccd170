#include "measures/hotspots.h"

#include "base/text.h"
#include "profile/hot_code.h"
#include "profile/reader.h"

#include <math.h>

#define SMALL_FUNCTION_SIZE 1024

struct loading {
	struct hotspots *hotspots;
	const struct table *table;
	const struct table_row **rows; // by their number in the match
	uint32_t variant;
	uint32_t run;
	enum hotspot_kind kind;
	double total_ns;
	struct map calls;        // by their place and callee, in this variant
	struct map work_by_loop; // in the variant's counted run, from {frame, address}
};

static struct hotspot *hotspot_for(struct loading *loading, const char *key, struct hotspot wanted)
{
	struct hotspots *hotspots = loading->hotspots;
	uint32_t *first = map_at(&hotspots->by_key, interned_key(key));
	for (uint32_t at = *first; at != NONE; at = hotspots->all.items[at].namesake) {
		struct hotspot *hotspot = &hotspots->all.items[at];
		if (!hotspot->text)
			hotspot->text = wanted.text;
		if (!wanted.text || hotspot->text == wanted.text)
			return hotspot;
	}
	wanted.namesake = *first;
	wanted.cells = xcalloc(loading->table->variants->count, sizeof *wanted.cells);
	*first = ARRAY_PUSH(&hotspots->all, wanted);
	return &hotspots->all.items[*first];
}

static uint64_t loop_key(uint32_t frame, uint64_t address)
{
	return map_pair(frame, (uint32_t)address);
}

/** A loop whose code lies in several functions is counted whole only if all of those are. */
static void add_work(const struct loading *loading, const struct hotspot_row *db_row,
		     struct hotspot_cell *cell)
{
	const struct run *run = &loading->table->variants->runs.items[loading->run];
	if (!db_row->address ||
	    run != variant_counted_run(loading->table->variants, loading->variant))
		return;
	uint32_t index = map_get(&loading->work_by_loop, loop_key(db_row->frame, db_row->address));
	if (index != NONE) {
		work_add_row(&cell->work, &run->profile.counting.loops.items[index]);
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

uint32_t hotspots_find_loop(const struct hotspots *hotspots, const struct table *table,
			    uint32_t run, uint32_t frame, uint64_t address)
{
	return address ? map_get(&hotspots->by_address, address_key(table, run, frame, address))
		       : NONE;
}

const struct hotspot *hotspots_find_code(const struct hotspots *hotspots,
					 const struct table_row *row)
{
	uint32_t index = map_get(&hotspots->by_address, row->number);
	return index == NONE ? NULL : &hotspots->all.items[index];
}

/** A loop that was inlined into several functions has a trait if one of them has. */
static void add_traits(struct hotspot_cell *cell, const struct hotspot_row *db_row,
		       struct interner *strings)
{
	const struct code_traits *traits = &db_row->traits;
	struct code_traits *sum = &cell->traits;
	sum->branches |= traits->branches;
	sum->takes_extreme |= traits->takes_extreme;
	sum->carries_value |= traits->carries_value;
	sum->is_legacy |= traits->is_legacy;
	sum->is_unoptimised |= traits->is_unoptimised;
	sum->has_remarks |= traits->has_remarks;
	sum->rejection = traits->rejection ? intern(strings, traits->rejection) : sum->rejection;
	sum->is_collapsed |= traits->is_collapsed;
	sum->dataflow |= traits->dataflow;
	if (db_row->self_ns > cell->copy_ns) {
		sum->check = intern(strings, traits->check);
		sum->fingerprint = traits->fingerprint;
		cell->address = db_row->address;
		cell->copy_ns = db_row->self_ns;
	}
}

static void add_hotspot(const struct hotspot_row *db_row, void *argument)
{
	struct loading *loading = argument;
	const struct table *table = loading->table;
	const struct profile *profile = &table->variants->runs.items[loading->run].profile;
	struct interner *strings = &loading->hotspots->strings;
	struct hotspot hotspot = {.file = intern(strings, db_row->file),
				  .line = db_row->line,
				  .text = intern(strings, db_row->text)};
	uint32_t frame = db_row->frame;
	double self_ns = (double)db_row->self_ns;
	struct mix mix = {0};
	for (int part = 0; db_row->mix_ns[MIX_ALL] != UNKNOWN && part < MIX_PARTS; part++)
		mix.ns[part] = (double)db_row->mix_ns[part];

	const struct profile_module *module =
		&profile->modules.items
			 [profile->functions.items[profile->frames.items[frame].function].module];
	uint32_t number = table->match.placements[loading->run][frame].any_row;
	hotspot.row = loading->rows[number];
	hotspot.function = hotspot.row ? hotspot.row->label : table->match.rows.items[number].name;
	hotspot.name = hotspot.file ? intern_format(strings, "%s:%u", base_name(hotspot.file),
						    hotspot.line)
				    : intern_format(strings, "%s+0x%llx", base_name(module->path),
						    (unsigned long long)db_row->address);
	bool is_code = loading->kind == HOTSPOT_CODE;
	const char *key = intern_format(strings, "%u/%s/%s", number,
					hotspot.file || is_code ? "" : module->build_id,
					is_code ? "" : hotspot.name);
	struct hotspot *found = hotspot_for(loading, key, hotspot);
	if (loading->kind != HOTSPOT_LINE)
		*map_at(&loading->hotspots->by_address,
			is_code ? number
				: address_key(table, loading->run, frame, db_row->address)) =
			(uint32_t)(found - loading->hotspots->all.items);
	struct hotspot_cell *cell = &found->cells[loading->variant];
	if (!cell->build_id && loading->kind != HOTSPOT_LINE) {
		cell->producer = profile_producer(profile, profile_outermost(profile, frame));
		cell->is_fortran = profile_outermost(profile, frame)->language == LANGUAGE_FORTRAN;
	}
	add_traits(cell, db_row, strings);
	double share = 1.0 / table->variants->items[loading->variant].runs;
	cell->cpu_s += share * self_ns * 1e-9;
	cell->time_s += share * self_ns * 1e-9 / fmax((double)profile->summary.width, 1);
	cell->coverage_pct += share * 100 * self_ns / loading->total_ns;
	mix_add(&cell->mix, &mix, share);
	add_work(loading, db_row, cell);
	cell->build_id = module->build_id;
	if (hotspot.text)
		cell->text = hotspot.text;
}

static void add_remark(struct loading *loading, struct remark_row remark)
{
	struct hotspots *hotspots = loading->hotspots;
	uint32_t index = hotspots_find_loop(hotspots, loading->table, loading->run, remark.frame,
					    remark.loop);
	if (index == NONE)
		return;
	remark.text = intern(&hotspots->strings, remark.text);
	remark.file = intern(&hotspots->strings, remark.file);
	remark_row_list *remarks = &hotspots->all.items[index].cells[loading->variant].remarks;
	ARRAY_EACH(other, remarks)
		if (other->text == remark.text && other->line == remark.line)
			return;
	ARRAY_PUSH(remarks, remark);
}

static void describe_callee(const struct loading *loading, const struct hot_code *code,
			    const struct call_row *db_row, struct hot_call *call)
{
	const struct profile *profile = &loading->table->variants->runs.items[loading->run].profile;
	const struct profile_function *caller = profile_outermost(profile, db_row->frame),
				      *callee = profile_outermost(profile, db_row->callee_frame);
	call->callee_row =
		loading->rows[loading->table->match.placements[loading->run][db_row->callee_frame]
				      .any_row];
	call->is_small = callee->module == caller->module && callee->size <= SMALL_FUNCTION_SIZE &&
			 strcmp(callee->name, db_row->callee) == 0;
	// A function can be so short that every sample lands in its stub or its caller.
	call->is_small |= db_row->is_through_plt && ends_with(callee->name, "@plt");
	call->is_interposable = db_row->is_through_plt && call->is_small;
	call->is_elsewhere = callee->unit && caller->unit && callee->unit != caller->unit;
	ARRAY_EACH(remark, &code->remarks)
		call->is_unseen |= remark->kind == REMARK_NO_DEFINITION &&
				   remark->line == db_row->line && remark->frame == db_row->frame;
}

static void add_call(struct loading *loading, const struct hot_code *code,
		     const struct call_row *db_row)
{
	struct hotspots *hotspots = loading->hotspots;
	const struct table *table = loading->table;
	const struct profile *profile = &table->variants->runs.items[loading->run].profile;
	const struct profile_function *caller = profile_outermost(profile, db_row->frame);
	uint32_t number = table->match.placements[loading->run][db_row->frame].any_row;
	uint32_t *index =
		map_at(&loading->calls,
		       interned_key(intern_format(&hotspots->strings, "%u/%s/%u/%s", number,
						  db_row->file, db_row->line, db_row->callee)));
	if (*index == NONE)
		*index = ARRAY_PUSH(
			&hotspots->calls,
			(struct hot_call){.row = loading->rows[number],
					  .variant = loading->variant,
					  .hotspot = NONE,
					  .in_loop = false,
					  .file = intern(&hotspots->strings, db_row->file),
					  .line = db_row->line,
					  .callee = intern(&hotspots->strings, db_row->callee),
					  .producer = profile_producer(profile, caller),
					  .is_fortran = caller->language == LANGUAGE_FORTRAN});
	struct hot_call *call = &hotspots->calls.items[*index];
	call->in_loop |= db_row->in_loop;
	call->has_simple_power |= db_row->has_simple_power;
	call->time_s += (double)db_row->path_ns * 1e-9 / fmax((double)profile->summary.width, 1) /
			table->variants->items[loading->variant].runs;
	if (db_row->callee_frame != NONE)
		describe_callee(loading, code, db_row, call);
	if (call->hotspot == NONE &&
	    (call->hotspot = hotspots_find_loop(hotspots, table, loading->run, db_row->frame,
						db_row->loop)) != NONE)
		ARRAY_PUSH(&hotspots->all.items[call->hotspot].cells[loading->variant].calls,
			   *index);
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
		profile_each_hotspot(run->path, &run->profile, loading->kind, add_hotspot, loading);
	map_fini(&loading->work_by_loop);
	return error || loading->kind != HOTSPOT_LOOP ? error : load_details(loading, run);
}

struct error *hotspots_load(struct hotspots *hotspots, const struct table *table,
			    enum hotspot_kind kind)
{
	hotspots->variants = table->variants->count;
	AUTO_FREE const struct table_row **rows =
		xcalloc(table->match.rows.count, sizeof(struct table_row *));
	ARRAY_EACH(row, &table->rows)
		rows[row->number] = row;
	for (uint32_t variant = 0; variant < table->variants->count; variant++) {
		struct loading loading = {.hotspots = hotspots,
					  .table = table,
					  .rows = rows,
					  .variant = variant,
					  .kind = kind};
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

void hotspots_fini(struct hotspots *hotspots)
{
	ARRAY_EACH(hotspot, &hotspots->all) {
		for (uint32_t variant = 0; variant < hotspots->variants; variant++) {
			free(hotspot->cells[variant].remarks.items);
			free(hotspot->cells[variant].calls.items);
		}
		free(hotspot->cells);
	}
	free(hotspots->calls.items);
	map_fini(&hotspots->by_address);
	free(hotspots->all.items);
	map_fini(&hotspots->by_key);
	interner_fini(&hotspots->strings);
}

double mix_pct(const struct mix *mix, enum mix_part part)
{
	double arithmetic_ns = mix_arithmetic_ns(mix);
	return arithmetic_ns > 0 ? 100 * (mix->ns[part] / arithmetic_ns) : NAN;
}

enum mix_part mix_vector_width(const struct mix *mix)
{
	if (mix_arithmetic_ns(mix) == 0)
		return MIX_ALL;
	enum mix_part commonest = MIX_128;
	for (enum mix_part vector_width = MIX_256; vector_width <= MIX_SVE; vector_width++)
		if (mix->ns[vector_width] > mix->ns[commonest])
			commonest = vector_width;
	return mix_pct(mix, MIX_SCALAR) > 50 ? MIX_SCALAR : commonest;
}

const char *mix_vector_width_name(enum mix_part vector_width)
{
	static const char *const names[] = {NULL, "scalar", "128", "256", "512", "NEON", "SVE"};
	return names[vector_width];
}
