// The innermost loops, with the instructions that they run and why they are not vectorised.

#include "findings/causes.h"
#include "names/producer.h"
#include "views/hotspot_columns.h"
#include "views/views.h"
#include "views/work_columns.h"

#include <math.h>

// The columns of counted work follow these.
enum {
	ITERATIONS = HOTSPOT_COLUMNS,
	ENTRIES,
	TRIPS,
	VECTORISED,
	CAUSE,
	REMARKS,
	LOOP_COLUMNS,
};

static const struct view_column columns[] = {
	HOTSPOT_COLUMN_LIST,
	{"iterations", NULL, UNIT_COUNT},
	{"entries", NULL, UNIT_COUNT},
	{"trips", "Trips", UNIT_EVENTS},
	{"vectorised", "Vectorised", UNIT_TEXT},
	{"cause", NULL, UNIT_TEXT},
	{"remarks", NULL, UNIT_REMARKS},
};

static void fill_loop(struct view_value *cell, const struct report *report, uint32_t variant,
		      const struct hotspot_cell *own)
{
	const struct cause_entry *cause = &cause_table[cause_of_loop(&report->measures.loops, own)];
	cell[VECTORISED].text = cause->brief;
	cell[CAUSE].text = cause->key;
	cell[REMARKS].remarks = &own->remarks;
	work_columns_fill(cell + LOOP_COLUMNS, &report->table, variant, &own->work, own->time_s);
	if (!own->work.is_counted)
		return;
	cell[ITERATIONS].number = own->work.iterations;
	cell[ENTRIES].number = own->work.entries;
	cell[TRIPS].number = own->work.entries > 0 ? own->work.iterations / own->work.entries : NAN;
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
		if (absent_pct >= notable_pct && absent_pct > read_pct) {
			buffer_separate(&lacking, ", ");
			buffer_add(&lacking, variants->items[variant].name);
		}
	}
	if (lacking.length)
		view_note(
			view,
			"For the compiler's reasons, build %s with -fsave-optimization-record, and "
			"give `record` --remarks DIR if the records lie elsewhere.",
			lacking.bytes);
}

struct error *loops_add(struct report *report)
{
	const struct table *table = &report->table;
	const struct hotspots *loops = &report->measures.loops;
	struct view *view = view_add(&report->views,
				     (struct view){.key = "loops",
						   .title = "Innermost loops",
						   .row_title = "Loop",
						   .detail_key = "function",
						   .columns = columns,
						   .column_count = COUNT_OF(columns)},
				     table->variants->count);
	work_columns_add(view, table);
	if (!table_has_counts(table))
		view->own_columns[TRIPS].title = NULL;
	ARRAY_EACH(loop, &loops->all) {
		uint32_t index = hotspot_add_row(view, loop);
		for (uint32_t variant = 0; variant < view->variants; variant++)
			if (loop->cells[variant].build_id)
				fill_loop(view_cell(view, index, variant), report, variant,
					  &loop->cells[variant]);
	}
	view_sort_by_coverage(view, HOTSPOT_COVERAGE);
	hotspot_note_origin(view, table->variants, loops, HOTSPOT_LOOP);
	note_opt_records(view, table->variants, loops);
	if (table_has_counts(table)) {
		view_note(view, "Trips are the passes through a loop's code each time that it is "
				"entered; a vector pass does several of the source's iterations.");
		work_columns_note(view, LOOP_COLUMNS, table);
	}
	hotspot_note_failures(view, table->variants, "its loops are NA");
	return NULL;
}
