// The hot source lines and innermost loops, with the instructions that they run.

#include "views/views.h"

#include "findings/causes.h"
#include "names/producer.h"
#include "views/work_columns.h"

#include <math.h>

enum {
	COVERAGE,
	TIME,
	VECTOR,
	VECTOR_WIDTH,
	USES,
	FMA,
	DIVIDE,
	GATHER,
	TEXT,              // of a line
	ITERATIONS = TEXT, // these are of a loop, and the columns of work follow
	ENTRIES,
	TRIPS,
	VECTORISED,
	CAUSE,
	REMARKS,
	LOOP_COLUMNS,
};

// People get the three shares as a few words, which leaves room for another variant or the text.
// clang-format off
#define SHARED_COLUMNS \
	{"coverage_pct", "Cover%", UNIT_PERCENT}, {"time_s", "Time", UNIT_SECONDS}, \
	{"vector_pct", "Vec%", UNIT_PERCENT}, {"width", "Width", UNIT_TEXT}, \
	{"uses", "Uses", UNIT_TEXT}, {"fma_pct", NULL, UNIT_PERCENT}, \
	{"divide_pct", NULL, UNIT_PERCENT}, {"gather_pct", NULL, UNIT_PERCENT}
// clang-format on

static const struct view_column line_columns[] = {SHARED_COLUMNS, {"text", "Source", UNIT_TEXT}};

static const struct view_column loop_columns[] = {SHARED_COLUMNS,
						  {"iterations", NULL, UNIT_COUNT},
						  {"entries", NULL, UNIT_COUNT},
						  {"trips", "Trips", UNIT_EVENTS},
						  {"vectorised", "Vectorised", UNIT_TEXT},
						  {"cause", NULL, UNIT_TEXT},
						  {"remarks", NULL, UNIT_REMARKS}};

static const char *list_uses(struct view *view, const struct mix *mix)
{
	static const char *const names[] = {"FMA", "div", "gather"};
	AUTO_BUFFER struct buffer text = {0};
	for (int part = MIX_FMA; part <= MIX_GATHER; part++) {
		if (mix->ns[part] > 0) {
			buffer_separate(&text, " ");
			buffer_add(&text, names[part - MIX_FMA]);
		}
	}
	return intern(&view->strings, text.length ? text.bytes : "none");
}

static void fill_cell(struct view *view, struct view_value *cell, const struct hotspot_cell *own)
{
	const struct mix *mix = &own->mix;
	cell[COVERAGE].number = own->coverage_pct;
	cell[TIME].number = own->time_s;
	if (mix->ns[MIX_ALL] == 0)
		return;
	cell[VECTOR].number = 100 - mix_pct(mix, MIX_SCALAR);
	cell[VECTOR_WIDTH].text = mix_vector_width_name(mix_vector_width(mix));
	cell[USES].text = list_uses(view, mix);
	cell[FMA].number = mix_pct(mix, MIX_FMA);
	cell[DIVIDE].number = mix_pct(mix, MIX_DIVIDE);
	cell[GATHER].number = 100 * mix->ns[MIX_GATHER] / mix->ns[MIX_ALL];
}

static void fill_loop(struct view_value *cell, const struct report *report, uint32_t variant,
		      const struct hotspot_cell *own)
{
	const struct cause_words *words = &cause_words[cause_of_loop(&report->loops, own)];
	cell[VECTORISED].text = words->brief;
	cell[CAUSE].text = words->key;
	cell[REMARKS].remarks = &own->remarks;
	work_columns_fill(cell + LOOP_COLUMNS, &report->table, variant, &own->work, own->time_s);
	if (!own->work.is_counted)
		return;
	cell[ITERATIONS].number = own->work.iterations;
	cell[ENTRIES].number = own->work.entries;
	cell[TRIPS].number = own->work.entries > 0 ? own->work.iterations / own->work.entries : NAN;
}

static void add_row(struct view *view, const struct report *report, const struct hotspot *hotspot,
		    bool of_lines)
{
	uint32_t index =
		view_add_row(view, (struct view_row){hotspot->name, .detail = hotspot->function,
						     .file = hotspot->file, .line = hotspot->line});
	for (uint32_t variant = 0; variant < view->variants; variant++) {
		const struct hotspot_cell *own = &hotspot->cells[variant];
		if (!own->build_id)
			continue;
		struct view_value *cell = view_cell(view, index, variant);
		fill_cell(view, cell, own);
		if (of_lines)
			cell[TEXT].text = intern(&view->strings, own->text);
		else
			fill_loop(cell, report, variant, own);
	}
}

static void note_failures(struct view *view, const variant_list *variants, uint32_t variant,
			  const char *consequence)
{
	EACH_RUN(run, variants, variant)
		ARRAY_EACH(failure, &variants->runs.items[run].profile.disassembly_failures)
			view_note(view,
				  "%s was finished without a disassembler (%s), so %s. Install "
				  "binutils, or "
				  "name its objdump in " OBJDUMP_VARIABLE ", and record again.",
				  variants->items[variant].name, *failure, consequence);
}

/** Lists of variants, for the notes. */
struct gaps {
	struct buffer imported;
	struct buffer covered; // each with the share of its time that the rows hold
	struct buffer unplaced;
	struct buffer textless;
};

static void gaps_fini(struct gaps *gaps)
{
	free(gaps->imported.bytes);
	free(gaps->covered.bytes);
	free(gaps->unplaced.bytes);
	free(gaps->textless.bytes);
}

static void list_if(bool condition, struct buffer *list, const char *item)
{
	if (!condition)
		return;
	buffer_separate(list, ", ");
	buffer_add(list, item);
}

static void find_gaps(struct gaps *gaps, const variant_list *variants, uint32_t variant,
		      const struct hotspots *hotspots, bool of_lines)
{
	const double notable_pct = 5;
	double all_pct = 0, unplaced_pct = 0, textless_pct = 0;
	ARRAY_EACH(hotspot, &hotspots->all) {
		const struct hotspot_cell *cell = &hotspot->cells[variant];
		all_pct += cell->coverage_pct;
		unplaced_pct += hotspot->file ? 0 : cell->coverage_pct;
		textless_pct += hotspot->file && !cell->text ? cell->coverage_pct : 0;
	}
	const char *name = variants->items[variant].name;
	bool imported = variant_run(variants, variant)->imported;
	AUTO_FREE char *share = xformat("%.0f%% in %s", all_pct, name);
	list_if(imported, &gaps->imported, name);
	list_if(!imported, &gaps->covered, share);
	list_if(!imported && (of_lines ? 100 - all_pct : unplaced_pct) >= notable_pct,
		&gaps->unplaced, name);
	list_if(textless_pct >= notable_pct, &gaps->textless, name);
}

static void note_gaps(struct view *view, const variant_list *variants,
		      const struct hotspots *hotspots, bool of_lines)
{
	AUTO(gaps_fini) struct gaps gaps = {0};
	for (uint32_t variant = 0; variant < variants->count; variant++)
		find_gaps(&gaps, variants, variant, hotspots, of_lines);
	if (gaps.covered.length)
		view_note(view, "Of all the time, these %s hold %s.", view->key,
			  gaps.covered.bytes);
	if (gaps.imported.length)
		view_note(view, "Imported tables have no %s: %s.", view->key, gaps.imported.bytes);
	if (gaps.unplaced.length)
		view_note(
			view, "Some code in %s has no debug data (-g), so %s.", gaps.unplaced.bytes,
			of_lines ? "it has no lines"
				 : "its loops are named by address and not matched across builds");
	if (gaps.textless.length)
		view_note(view,
			  "Source files were missing, or newer than the binary, in %s, so %s.",
			  gaps.textless.bytes,
			  of_lines ? "their text is NA"
				   : "a loop may have the line of its directive or body");
}

/** Say which variants' hot loops have no remarks, and why. */
static void note_opt_records(struct view *view, const variant_list *variants,
			     const struct hotspots *hotspots)
{
	const double notable_pct = 1;
	AUTO_BUFFER struct buffer lacking = {0};
	for (uint32_t variant = 0; variant < variants->count; variant++) {
		double read_pct = 0, absent_pct = 0, rejected_pct = 0;
		const char *rejection = NULL;
		ARRAY_EACH(hotspot, &hotspots->all) {
			const struct hotspot_cell *cell = &hotspot->cells[variant];
			if (!hotspot->row || !hotspot->row->id.is_own ||
			    compiler_of(cell->producer) == COMPILER_OTHER)
				continue;
			*(cell->traits.has_remarks ? &read_pct
			  : cell->traits.rejection ? &rejected_pct
						   : &absent_pct) += cell->coverage_pct;
			rejection = rejection ? rejection : cell->traits.rejection;
		}
		if (rejected_pct >= notable_pct)
			view_note(view, "In %s, the optimisation record %s.",
				  variants->items[variant].name, rejection);
		list_if(absent_pct >= notable_pct && absent_pct > read_pct, &lacking,
			variants->items[variant].name);
	}
	if (lacking.length)
		view_note(
			view,
			"For the compiler's reasons, build %s with -fsave-optimization-record, and "
			"give `record` --remarks DIR if the records lie elsewhere.",
			lacking.bytes);
}

static struct error *add_view(struct report *report, struct view shape, bool of_lines)
{
	const variant_list *variants = report->table.variants;
	AUTO(hotspots_fini) struct hotspots lines = {0};
	if (of_lines)
		TRY(hotspots_load(&lines, &report->table, HOTSPOT_LINE));
	const struct hotspots *hotspots = of_lines ? &lines : &report->loops;
	struct view *view = view_add(&report->views, shape, variants->count);
	if (!of_lines)
		work_columns_add(view, &report->table);
	if (!of_lines && !table_has_counts(&report->table))
		view->own_columns[TRIPS].title = NULL;
	ARRAY_EACH(hotspot, &hotspots->all)
		add_row(view, report, hotspot, of_lines);
	view_sort_by_coverage(view, COVERAGE);
	view_note(view,
		  "From the flat samples. Vec%% is the share of floating-point arithmetic that "
		  "is vector; it is NA where there is none, and outside the hot functions.");
	note_gaps(view, variants, hotspots, of_lines);
	if (!of_lines)
		note_opt_records(view, variants, hotspots);
	if (!of_lines && table_has_counts(&report->table)) {
		view_note(view, "Trips are the passes through a loop's code each time that it is "
				"entered; a vector pass does several of the source's iterations.");
		work_columns_note(view, LOOP_COLUMNS, &report->table);
	}
	for (uint32_t variant = 0; variant < variants->count; variant++)
		note_failures(view, variants, variant,
			      of_lines ? "its instructions are NA" : "its loops are NA");
	return NULL;
}

struct error *lines_add(struct report *report)
{
	return add_view(report,
			(struct view){"lines", "Lines", "Line", "function", line_columns,
				      .column_count = COUNT_OF(line_columns)},
			true);
}

struct error *loops_add(struct report *report)
{
	return add_view(report,
			(struct view){"loops", "Innermost loops", "Loop", "function", loop_columns,
				      .column_count = COUNT_OF(loop_columns)},
			false);
}
