#include "render/text/screen.h"

#include "base/text.h"
#include "compare/notes.h"
#include "render/text/terminal.h"

#include <math.h>

#define SCREEN_LINES 45
#define LINES_PER_FURTHER_VARIANT 3
#define LEAST_SCREEN_COLUMNS 120 // narrower terminals get more lines, not less of the answer

/** Ever shorter forms, in each of which the table may shrink to `rows`. */
static const struct {
	uint32_t rows;
	struct brevity brevity;
} forms[] = {
	{10, {5, true}}, {8, {4, true}},  {8, {3, true}},
	{6, {3, false}}, {5, {2, false}}, {3, {1, false}},
};

static size_t warning_lines(const struct table *table, size_t columns)
{
	size_t lines = 0;
	ARRAY_EACH(warning, &table->warnings) {
		if (!notes_relevance(table, warning))
			continue;
		lines += (strlen("crossprof: warning: ") + printable_columns(warning->cause) +
			  columns - 1) /
			 columns;
		lines +=
			warning->remedy
				? (GAP + printable_columns(warning->remedy) + columns - 1) / columns
				: 0;
	}
	return lines;
}

/** The rows that explain a difference in wall time stay, however little time they have. */
static void keep_reasons(struct report *report)
{
	const struct table *table = &report->table;
	const struct outcome *best =
		&table->outcomes[table->ranking[table->ranking[0] == table->baseline &&
						table->variants->count > 1]];
	ARRAY_EACH(reason, &best->reasons)
		ARRAY_EACH(row, &report->views.items->rows)
			if (row->function->label == reason->label)
				row->weight = INFINITY;
}

static char *next_command(const struct report *report, const char *arguments)
{
	const size_t longest_name = 80;
	const char *command = report->table.variants->count > 1 ? "compare" : "report";
	ARRAY_EACH(finding, &report->findings) {
		const struct table_row *row =
			finding->places.count ? finding->places.items->row : NULL;
		if (finding->is_minor)
			continue;
		if (finding->kind->view)
			return xformat("%s %s --view %s", command, arguments, finding->kind->view);
		if (row && strlen(row->label) <= longest_name) {
			AUTO_FREE char *name = shell_word(row->label);
			return xformat("annotate %s %s", name, arguments);
		}
	}
	return xformat("%s %s %s", command, arguments,
		       report->measures.loops.all.count ? "--view loops" : "-o report.html");
}

static size_t add_text(const struct report *report, const struct render_options *options,
		       const char *next, struct buffer *out)
{
	buffer_truncate(out, 0);
	render_text(report, options, out);
	buffer_add(out, "Next: crossprof ");
	AUTO_FREE char *safe = printable(next);
	buffer_format(out, "%s\n", safe); // unbroken, so that it can be pasted
	size_t lines = (strlen("Next: crossprof ") + text_columns(safe)) / options->columns;
	for (const char *c = out->bytes; *c; c++)
		lines += *c == '\n';
	return lines;
}

void render_screen(struct report *report, struct render_options options, const char *arguments,
		   struct buffer *out)
{
	const struct table *table = &report->table;
	struct view *functions = report->views.items;
	AUTO_FREE char *next = next_command(report, arguments);
	struct render_options wide = options;
	wide.columns = larger(options.columns, LEAST_SCREEN_COLUMNS);
	size_t room =
		SCREEN_LINES + LINES_PER_FURTHER_VARIANT * (larger(table->variants->count, 2) - 2);
	room -= smaller(room, warning_lines(table, wide.columns));
	keep_reasons(report);
	uint32_t top = functions->rows.count;
	for (size_t form = 0;;) {
		options.brevity = wide.brevity = &forms[form].brevity;
		if (add_text(report, &wide, next, out) <= room)
			break;
		if (functions->rows.count > forms[form].rows && top > 1)
			view_select(functions, &(struct selection){.top = --top});
		else if (++form == COUNT_OF(forms))
			break;
	}
	add_text(report, &options, next, out);
}
