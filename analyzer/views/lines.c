// The hot source lines, with the instructions that they run.

#include "views/hotspot_columns.h"
#include "views/views.h"

enum {
	TEXT = HOTSPOT_COLUMNS,
};

static const struct view_column columns[] = {HOTSPOT_COLUMN_LIST, {"text", "Source", UNIT_TEXT}};

struct error *lines_add(struct report *report)
{
	const variant_list *variants = report->table.variants;
	AUTO(hotspots_fini) struct hotspots lines = {0};
	TRY(hotspots_load(&lines, &report->table, HOTSPOT_LINE));
	struct view *view = view_add(&report->views,
				     (struct view){.key = "lines",
						   .title = "Lines",
						   .row_title = "Line",
						   .detail_key = "function",
						   .columns = columns,
						   .column_count = COUNT_OF(columns)},
				     variants->count);
	ARRAY_EACH(line, &lines.all) {
		uint32_t index = hotspot_add_row(view, line);
		for (uint32_t variant = 0; variant < view->variants; variant++)
			if (line->cells[variant].build_id)
				view_cell(view, index, variant)[TEXT].text =
					intern(&view->strings, line->cells[variant].text);
	}
	view_sort_by_coverage(view, HOTSPOT_COVERAGE);
	hotspot_note_origin(view, variants, &lines, HOTSPOT_LINE);
	hotspot_note_failures(view, variants, "its instructions are NA");
	return NULL;
}
