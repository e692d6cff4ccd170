#include "render/render.h"

#include "base/text.h"

#include <math.h>
#include <stdio.h>

bool render_has_column(const struct table *table, uint32_t column)
{
	return column >= METRICS || (metric_names[column].title &&
				     (table->has_metric[column] || column == METRIC_COVERAGE));
}

const char *render_title(const struct table *table, uint32_t column, bool brief)
{
	if (column >= METRICS)
		return table->counters.items[column - METRICS];
	return brief ? metric_names[column].short_title : metric_names[column].title;
}

const char *render_number(const struct table *table, const struct table_row *row, uint32_t variant,
			  uint32_t column, bool brief, char text[NUMBER_SIZE])
{
	double value = table_value(row, variant, column);
	bool is_count = column >= METRICS && !table_column_is_ipc(table, column);
	if (isnan(value)) {
		snprintf(text, NUMBER_SIZE, "NA");
	} else if (is_count && brief && value >= 1e5) {
		const char *prefix = "kMGTPE";
		for (value /= 1000; value >= 999.5 && prefix[1]; prefix++)
			value /= 1000;
		snprintf(text, NUMBER_SIZE, "%.*f%c", (value < 9.995) + (value < 99.95), value,
			 *prefix);
	} else {
		snprintf(text, NUMBER_SIZE, "%.*f", is_count || column == METRIC_THREADS ? 0 : 2,
			 value);
	}
	return text;
}

const char *render_change(struct change change, char text[NUMBER_SIZE])
{
	if (!change.exists || (isnan(change.pct) && change.delta_s == 0))
		text[0] = '\0';
	else if (isnan(change.pct))
		snprintf(text, NUMBER_SIZE, "new");
	else if (fabs(change.pct) < 0.05)
		snprintf(text, NUMBER_SIZE, "0.0%%");
	else
		snprintf(text, NUMBER_SIZE, "%+.*f%%", fabs(change.pct) < 99.95, change.pct);
	return text;
}

char *render_footer(const struct table *table)
{
	uint32_t hidden = table->rows.count - table->shown;
	if (!hidden)
		return NULL;
	struct buffer text = {0};
	buffer_format(&text, "%u row%s hidden, with coverage ", hidden, plural(hidden));
	for (uint32_t variant = 0; variant < table->variants->count; variant++) {
		buffer_format(&text, "%s%.2f%%", variant ? ", " : "",
			      table->hidden_coverage_pct[variant]);
		if (table->variants->count > 1)
			buffer_format(&text, " in %s", table->variants->items[variant].name);
	}
	buffer_add(&text, ". --all shows every row.");
	return buffer_take(&text);
}

char *render_shape(const struct profile_summary *summary)
{
	return xformat("%llu rank%s, %llu thread%s, %llu host%s, width %llu, %s engine%s%s%s",
		       (unsigned long long)summary->ranks, plural(summary->ranks),
		       (unsigned long long)summary->threads, plural(summary->threads),
		       (unsigned long long)summary->hosts, plural(summary->hosts),
		       (unsigned long long)summary->width, summary->engine,
		       *summary->selection ? ", only " : "", summary->selection,
		       summary->complete ? "" : ", incomplete");
}
