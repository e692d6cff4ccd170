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

struct page {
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

/** That of the longest name, within MAX_VARIANT_COLUMNS. */
size_t variant_columns(const variant_list *variants);

void page_style(const struct page *page, const char *code);
void page_spaces(const struct page *page, size_t count);
void page_end_line(const struct page *page);

/** @text, made to take exactly @columns. */
void page_fitted(const struct page *page, const char *text, size_t columns,
		 char *(*shorten)(const char *, size_t));

/** @text and its line's end, from column @used, broken at spaces, with later lines indented by
 * @indent. */
void page_wrapped(const struct page *page, const char *text, size_t used, size_t indent);

/** @name, and dashes up to @columns. */
void page_banner(const struct page *page, const char *name, size_t columns);

// The parts of the text format.
void page_add_opening(const struct page *page, const struct table *table);
void page_add_functions(const struct page *page, const struct table *table);
void page_add_view(const struct page *page, const struct view *view, const variant_list *variants);
