// Laying a table out in each format. Names are foreign text: every format escapes them.
#pragma once

#include "base/buffer.h"
#include "views/views.h"

struct render_options {
	size_t columns; // of the terminal
	bool colour;
	bool symbols; // show what each row merges
};

typedef void renderer(const struct report *report, const struct render_options *options,
		      struct buffer *out);

renderer render_text, render_oneview, render_markdown, render_csv, render_json;

// What the formats for people share.

/** Whether @column is shown: a metric that no variant measured is not. */
bool render_has_column(const struct table *table, uint32_t column);
const char *render_title(const struct table *table, uint32_t column, bool brief);

#define NUMBER_SIZE 48

/** Two decimals, a whole number of threads or events, or NA. A @brief count is like 1.23G. Returns
 * @text. */
const char *render_number(const struct table *table, const struct table_row *row, uint32_t variant,
			  uint32_t column, bool brief, char text[NUMBER_SIZE]);

/** "+1.2%", or "new" where the baseline has no time, or nothing. Returns @text. */
const char *render_change(const struct change *change, char text[NUMBER_SIZE]);

/** "[-0.3, +2.7]", or nothing. Returns @text. */
const char *render_interval(const struct change *change, char text[NUMBER_SIZE]);

/** Both of those, and the verdict. */
char *render_whole_change(const struct change *change);

/** The sentence that counts the hidden rows, or NULL if there are none. */
char *render_footer(const struct table *table);

/** "5 runs, 2 ranks, 4 threads, 1 host" and so on. */
char *render_shape(const struct table *table, uint32_t variant);

/** Add what explains each change in wall time, with names of at most @name_columns. */
void render_explanations(const struct table *table, size_t name_columns, string_list *sentences);

/** Returns @text, or a string of the view's. */
const char *render_view_value(const struct view *view, const struct view_row *row, uint32_t variant,
			      uint32_t column, char text[NUMBER_SIZE]);
bool render_facts_differ(const struct view *view, const struct view_row *row);

/** Its notes, after the count of its hidden rows. */
char *render_view_notes(const struct view *view);
