// Lines of text for a terminal. Whatever these take as text may be foreign.
#pragma once

#include "render/render.h"

#define BOLD "\033[1m"
#define DIM "\033[2m"
#define BLUE "\033[34m"
#define YELLOW "\033[33m"
#define PLAIN "\033[0m"

#define GAP 2
#define MAX_VARIANT_COLUMNS 24

struct terminal {
	const struct render_options *options;
	struct buffer *out;
};

static inline size_t smaller(size_t a, size_t b)
{
	return a < b ? a : b;
}

static inline size_t larger(size_t a, size_t b)
{
	return a > b ? a : b;
}

size_t printable_columns(const char *text);

/** The width of the longest name or render_variant_label(), within MAX_VARIANT_COLUMNS. */
size_t variant_columns(const variant_list *variants, bool as_labels);

void terminal_style(const struct terminal *terminal, const char *code);
void terminal_spaces(const struct terminal *terminal, size_t count);
void terminal_end_line(const struct terminal *terminal);

/** @text, made to take exactly @columns. */
void terminal_fitted(const struct terminal *terminal, const char *text, size_t columns);

/** @text and its line's end, from column @used, broken at spaces, with later lines indented by
 * @indent. */
void terminal_wrapped(const struct terminal *terminal, const char *text, size_t used,
		      size_t indent);

/** @name, and dashes up to @columns. */
void terminal_banner(const struct terminal *terminal, const char *name, size_t columns);

/** The colour for the @text of a @change that is clear, or is all there is to go by; else NULL. */
const char *terminal_change_colour(const struct table *table, const struct change *change,
				   const char *text);
