// A timeline as lines of bars, for terminals and Markdown.
#pragma once

#include "render/text/terminal.h"

/** The time that all of a view's lines share, and the steps in which they are drawn. */
struct bar_axis {
	double from_s;
	double end_s;
	double bar_s;
	uint32_t bars;
};

/** An axis of at most @columns bars for @view, which has a series column. */
struct bar_axis bar_axis_of(const struct view *view, size_t columns);

/** The most of the wall time that @row takes under any bar of any variant, from 0 to 1. */
double bars_peak(const struct bar_axis *axis, const struct view *view, const struct view_row *row);

/** Append @series, which may be NULL, with full bars at @peak. */
void bars_add(const struct bar_axis *axis, const struct time_series *series, double peak,
	      bool has_blocks, struct buffer *out);

void terminal_add_timeline(const struct terminal *terminal, const struct table *table,
			   const struct view *view);
