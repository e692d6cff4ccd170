// Laying a table out in each format. Names are foreign text: every format escapes them.
#pragma once

#include "base/buffer.h"
#include "table/table.h"

struct render_options {
	size_t columns; // of the terminal
	bool colour;
	bool symbols; // show what each row merges
};

typedef void renderer(const struct table *table, const struct render_options *options,
		      struct buffer *out);

renderer render_text, render_oneview, render_markdown, render_csv, render_json;

// What the formats for people share.

/** Whether @metric has a column: those that no variant measured have none. */
bool render_has_column(const struct table *table, enum metric metric);

#define NUMBER_SIZE 48

/** Two decimals, a whole number of threads, or NA. Returns @text. */
const char *render_number(double value, enum metric metric, char text[NUMBER_SIZE]);

/** "+1.2%", or "new" where the baseline has no time, or nothing. Returns @text. */
const char *render_change(struct change change, char text[NUMBER_SIZE]);

/** The sentence that counts the hidden rows, or NULL if there are none. */
char *render_footer(const struct table *table);

/** "2 ranks, 4 threads, 1 host" and so on. */
char *render_shape(const struct profile_summary *summary);
