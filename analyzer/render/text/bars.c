#include "render/text/bars.h"

#include "base/text.h"
#include "names/tell_apart.h"

#include <math.h>

#define LEVELS 8
#define MOST_NAME_COLUMNS 36
#define FIGURE_COLUMNS 14
#define LEAST_BARS 10
#define BARS_PER_LABEL 10

// A line that never takes this much of the time would only draw its samples' noise.
#define LEAST_PEAK 0.1

struct bar_axis bar_axis_of(const struct view *view, size_t columns)
{
	struct bar_axis axis = {0};
	double step_s = 0;
	ARRAY_EACH(row, &view->rows) {
		for (uint32_t variant = 0; variant < view->variants; variant++) {
			const struct time_series *series =
				view_value(row, variant, view->series_column).series;
			if (!series)
				continue;
			axis.from_s = series->from_s;
			axis.end_s = fmax(axis.end_s, series->end_s);
			step_s = fmax(step_s, series->step_s);
		}
	}
	if (step_s == 0)
		return axis;
	double least_s = fmax(step_s, (axis.end_s - axis.from_s) / (double)columns);
	double unit_s = pow(10, floor(log10(least_s)) - 1); // two digits make readable labels
	axis.bar_s = unit_s * ceil(least_s / unit_s - 1e-6);
	axis.bars = (uint32_t)ceil((axis.end_s - axis.from_s) / axis.bar_s - 1e-6);
	return axis;
}

/** The share of the wall time under @bar that @series takes. */
static double height_of(const struct bar_axis *axis, const struct time_series *series, uint32_t bar)
{
	double first = (axis->from_s + bar * axis->bar_s) / series->step_s,
	       end = first + axis->bar_s / series->step_s, sum_s = 0;
	for (uint32_t step = (uint32_t)first; step < series->count && step < end; step++)
		sum_s += series->values_s[step] * (fmin(step + 1, end) - fmax(step, first));
	return sum_s / axis->bar_s;
}

double bars_peak(const struct bar_axis *axis, const struct view *view, const struct view_row *row)
{
	double peak = 0;
	for (uint32_t variant = 0; variant < view->variants; variant++) {
		const struct time_series *series =
			view_value(row, variant, view->series_column).series;
		for (uint32_t bar = 0; series && bar < axis->bars; bar++)
			peak = fmax(peak, height_of(axis, series, bar));
	}
	return fmin(peak, 1);
}

void bars_add(const struct bar_axis *axis, const struct time_series *series, double peak,
	      bool has_blocks, struct buffer *out)
{
	static const char *const blocks[LEVELS + 1] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
	static const char plain[LEVELS + 2] = " .:-=+*#@";
	for (uint32_t bar = 0; bar < axis->bars; bar++) {
		double height =
			series ? LEVELS * height_of(axis, series, bar) / fmax(peak, LEAST_PEAK) : 0;
		int level = height < 0.25 ? 0 : (int)fmin(fmax(round(height), 1), LEVELS);
		if (has_blocks)
			buffer_add(out, blocks[level]);
		else
			buffer_add_char(out, plain[level]);
	}
}

static void add_scale(const struct terminal *terminal, const struct bar_axis *axis)
{
	for (uint32_t bar = 0; bar + BARS_PER_LABEL <= axis->bars || !bar; bar += BARS_PER_LABEL) {
		AUTO_FREE char *label =
			xformat("|%.6g%s", axis->from_s + bar * axis->bar_s, bar ? "" : " s");
		terminal_fitted(terminal, label, BARS_PER_LABEL);
	}
}

struct widths {
	size_t name;
	size_t variant; // 0 for a single one
};

static void add_row(const struct terminal *terminal, const struct table *table,
		    const struct view *view, const struct view_row *row, const char *name,
		    const struct bar_axis *axis, struct widths widths)
{
	double peak = bars_peak(axis, view, row);
	for (uint32_t variant = 0; variant < view->variants; variant++) {
		terminal_fitted(terminal, variant ? "" : name, widths.name);
		if (widths.variant) {
			terminal_spaces(terminal, 1);
			terminal_fitted(terminal, table->variants->items[variant].name,
					widths.variant - 1);
		}
		char text[NUMBER_SIZE];
		buffer_format(terminal->out, " %6s",
			      row->for_people ? ""
					      : render_value(view, row, variant, 0, true, text));
		buffer_format(terminal->out, " %4.0f%% ", 100 * fmax(peak, LEAST_PEAK));
		bars_add(axis, view_value(row, variant, view->series_column).series, peak,
			 terminal->options->has_blocks, terminal->out);
		terminal_end_line(terminal);
	}
}

static void add_rows(const struct terminal *terminal, const struct table *table,
		     const struct view *view)
{
	size_t screen = terminal->options->columns;
	struct widths widths = {
		strlen(view->row_title),
		view->variants > 1
			? smaller(variant_columns(table->variants, false), screen / 6) + 1
			: 0};
	AUTO(string_list_fini) string_list safe = {0};
	AUTO_FREE struct name_to_fit *names = xcalloc(view->rows.count, sizeof *names);
	for (uint32_t i = 0; i < view->rows.count; i++) {
		ARRAY_PUSH(&safe, printable(view_label(&view->rows.items[i])));
		names[i].whole = safe.items[i];
		names[i].columns = smaller(MOST_NAME_COLUMNS, screen / 4);
		widths.name =
			larger(widths.name, smaller(text_columns(safe.items[i]), names[i].columns));
	}
	tell_names_apart(names, view->rows.count);
	size_t used = widths.name + widths.variant + FIGURE_COLUMNS;
	struct bar_axis axis = bar_axis_of(view, larger(screen, used + LEAST_BARS) - used);
	terminal_style(terminal, BOLD);
	terminal_fitted(terminal, view->row_title, widths.name + widths.variant);
	buffer_add(terminal->out, " Cover%  Full ");
	add_scale(terminal, &axis);
	terminal_style(terminal, PLAIN);
	terminal_end_line(terminal);
	for (uint32_t i = 0; i < view->rows.count; i++) {
		const struct view_row *row = &view->rows.items[i];
		if (i && row->detail && !row[-1].detail)
			terminal_end_line(terminal);
		if (row->detail || bars_peak(&axis, view, row) >= LEAST_PEAK / 2)
			add_row(terminal, table, view, row, names[i].fitted, &axis, widths);
		free(names[i].fitted);
	}
	AUTO_FREE char *legend =
		xformat("A bar covers %g s, and is full at the share of the wall time under Full.",
			axis.bar_s);
	terminal_wrapped(terminal, legend, 0, 0);
}

void terminal_add_timeline(const struct terminal *terminal, const struct table *table,
			   const struct view *view)
{
	terminal_end_line(terminal);
	terminal_style(terminal, BOLD);
	terminal_wrapped(terminal, view->title, 0, 0);
	terminal_style(terminal, PLAIN);
	if (view->rows.count)
		add_rows(terminal, table, view);
	AUTO_FREE char *notes = render_view_notes(view, table->variants);
	terminal_wrapped(terminal, notes, 0, 0);
}
