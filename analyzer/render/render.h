// Laying a report out in each format. Names are foreign text: every format escapes them.
#pragma once

#include "base/buffer.h"
#include "views/report.h"

/** How much the text may show, if it is to fit one screen. */
struct brevity {
	uint32_t findings;
	uint32_t table_lines; // for the function table's rows
	bool has_small_rows;  // The user has chosen the least coverage.
};

struct render_options {
	size_t columns; // of the terminal
	bool colour;
	bool symbols;                  // show what each row merges
	const struct brevity *brevity; // NULL to show everything
	bool has_blocks;               // the terminal shows Unicode's block characters
};

typedef void renderer(const struct report *report, const struct render_options *options,
		      struct buffer *out);

renderer render_text, render_oneview, render_markdown, render_csv, render_json;

// What the formats for people share.

#define NUMBER_SIZE 48
#define SENTENCE_NAME_COLUMNS 60 // for a function's name, where no terminal limits it

/** What stands before a number that has @bound. It is empty for an exact one. */
const char *render_bound_mark(enum bound bound);

/** A value for people, or NA. A @brief count is like 1.23G. Returns @text, or a string of the
 * view's. */
const char *render_value(const struct view *view, const struct view_row *row, uint32_t variant,
			 uint32_t column, bool brief, char text[NUMBER_SIZE]);

/** The value in a UNIT_CHANGE column. It is never NULL. */
const struct change *render_change_of(const struct view_row *row, uint32_t variant,
				      uint32_t column);

/** A column's title where there is room, or NULL if people are not shown it. */
static inline const char *render_long_title(const struct view *view, uint32_t column)
{
	return view->columns[column].title && view->long_titles ? view->long_titles[column]
								: view->columns[column].title;
}

/** "+1.2%", or "new" where the baseline has no time, or nothing. Returns @text. */
const char *render_change(const struct change *change, char text[NUMBER_SIZE]);

/** Whether the interval is so wide that its digits say only that there were too few runs. */
bool render_interval_is_open(const struct change *change);

/** The interval behind the verdict, as in "[-0.3, +2.7]", or nothing. Returns @text. */
const char *render_interval(const struct change *change, char text[NUMBER_SIZE]);

/** The verdict, or "same" for a change that is known to be too small to matter. */
const char *render_verdict(const struct change *change);

/** The change, its interval and its verdict. */
char *render_whole_change(const struct change *change);

enum shape_fact {
	SHAPE_RUNS = 1,
	SHAPE_RANKS = 2,
	SHAPE_THREADS = 4,
	SHAPE_HOSTS = 8,
	SHAPE_WIDTH = 16,
	SHAPE_ENGINE = 32,
	SHAPE_EXTENT = 64, // what part of the job was measured, or the table that it comes from
	SHAPE_ALL = 127,
};

/** "5 runs, 2 ranks, 4 threads, 1 host" and so on, as far as @facts has their shape_fact. */
char *render_shape(const struct table *table, uint32_t variant, unsigned facts);

/** The variants' names in at most @columns each, and still apart if they differ anywhere. */
string_list render_short_names(const variant_list *variants, size_t columns);

/** The name that stands above @variant's numbers, flagged if its answer is wrong. */
char *render_variant_label(const struct variant *variant);

/** "WRONG ANSWER", "FAILED in 2 runs", "erratic" or NULL. The caller frees it. */
char *render_flag(const struct table *table, uint32_t variant);

/** The wall time of each of @variant's runs, with a * for those that were disturbed. */
char *render_run_times(const struct table *table, uint32_t variant);

/** @view's notes, after the count of its hidden rows. */
char *render_view_notes(const struct view *view, const variant_list *variants);
