#include "base/text.h"
#include "render/render.h"

#include <math.h>

/** Quoted as RFC 4180 has it. A leading apostrophe keeps a spreadsheet from running a name. */
static void add_text(struct buffer *out, const char *text)
{
	AUTO_FREE char *safe = printable(text ? text : "");
	bool quoted = strpbrk(safe, ",\";");
	buffer_add(out, quoted ? "\"" : "");
	if (*safe && strchr("=+-@", safe[strspn(safe, " ")]))
		buffer_add_char(out, '\'');
	for (const char *c = safe; *c; c++) {
		if (*c == '"')
			buffer_add_char(out, '"');
		buffer_add_char(out, *c);
	}
	buffer_add(out, quoted ? "\"," : ",");
}

/** The fewest digits that read back as @value. */
static void add_number(struct buffer *out, double value)
{
	size_t start = out->length;
	for (int digits = 15; digits <= 17 && !isnan(value); digits++) {
		buffer_truncate(out, start);
		buffer_format(out, "%.*g", digits, value);
		if (strtod(out->bytes + start, NULL) == value)
			break;
	}
	buffer_add(out, isnan(value) ? "NA," : ",");
}

static void add_line(const struct table *table, const struct table_row *row, uint32_t variant,
		     struct buffer *out)
{
	add_text(out, row->id.name);
	add_text(out, row->id.module);
	add_text(out, row->id.file ? row->id.file : "NA");
	add_number(out, row->id.line ? (double)row->id.line : NAN);
	add_text(out, table->variants->items[variant].name);
	for (int metric = 0; metric < METRICS; metric++)
		add_number(out, table_value(row, variant, metric));
	struct change change = table_row_change(table, row, variant);
	add_number(out, change.exists ? change.delta_s : NAN);
	add_number(out, change.exists ? change.pct : NAN);
	buffer_format(out, "NA,NA,%s,", change.exists ? "untested" : "NA");
	for (uint32_t column = METRICS; column < table_columns(table); column++)
		add_number(out, table_value(row, variant, column));
	out->bytes[out->length - 1] = '\n';
}

void render_csv(const struct table *table, const struct render_options *options, struct buffer *out)
{
	buffer_add(out, "name,module,file,line,variant,");
	for (int metric = 0; metric < METRICS; metric++)
		add_text(out, metric_names[metric].key);
	buffer_add(out, "delta_s,pct,low_pct,high_pct,verdict,");
	for (uint32_t column = METRICS; column < table_columns(table); column++)
		add_text(out, table_column_is_ipc(table, column)
				      ? "ipc"
				      : render_title(table, column, false));
	out->bytes[out->length - 1] = '\n';
	for (uint32_t row = 0; row < table->shown; row++)
		for (uint32_t variant = 0; variant < table->variants->count; variant++)
			add_line(table, &table->rows.items[row], variant, out);
}
