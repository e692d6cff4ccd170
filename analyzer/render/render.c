#include "render/render.h"

#include "base/text.h"

#include <math.h>
#include <stdio.h>

bool render_has_column(const struct table *table, enum metric metric)
{
	return metric_names[metric].title &&
	       (table->has_metric[metric] || metric == METRIC_COVERAGE);
}

const char *render_number(double value, enum metric metric, char text[NUMBER_SIZE])
{
	if (isnan(value))
		snprintf(text, NUMBER_SIZE, "NA");
	else
		snprintf(text, NUMBER_SIZE, "%.*f", metric == METRIC_THREADS ? 0 : 2, value);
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
