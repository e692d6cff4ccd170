#include "render/text/screen.h"

#include "base/text.h"
#include "compare/notes.h"
#include "render/text/terminal.h"

#define SCREEN_LINES 45
#define LINES_PER_FURTHER_VARIANT 3
#define LEAST_SCREEN_COLUMNS 120 // narrower terminals get more lines, not less of the answer

#define MOST_TABLE_LINES 30

/** Ever shorter forms, each with the least that it leaves to the table. */
static const struct brevity forms[] = {
	{.findings = 5, .table_lines = 20}, {.findings = 4, .table_lines = 16},
	{.findings = 3, .table_lines = 10}, {.findings = 2, .table_lines = 6},
	{.findings = 1, .table_lines = 3},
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

void render_screen(const struct report *report, struct render_options options, bool with_small_rows,
		   const char *arguments, struct buffer *out)
{
	const struct table *table = &report->table;
	AUTO_FREE char *next = next_command(report, arguments);
	struct brevity brevity;
	options.brevity = &brevity;
	struct render_options wide = options;
	wide.columns = larger(options.columns, LEAST_SCREEN_COLUMNS);
	size_t room =
		SCREEN_LINES + LINES_PER_FURTHER_VARIANT * (larger(table->variants->count, 2) - 2);
	room -= smaller(room, warning_lines(table, wide.columns));
	for (size_t form = 0; form < COUNT_OF(forms); form++) {
		brevity = forms[form];
		brevity.has_small_rows = with_small_rows;
		if (add_text(report, &wide, next, out) > room)
			continue;
		// The table gets the spare lines.
		brevity.table_lines = MOST_TABLE_LINES;
		while (add_text(report, &wide, next, out) > room &&
		       brevity.table_lines > forms[form].table_lines)
			brevity.table_lines--;
		break;
	}
	add_text(report, &options, next, out);
}
