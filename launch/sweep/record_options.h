// The options that a sweep file gives to `record`.
#pragma once

#include "sweep/document.h"

/** Add the words that @node, which may be NULL, stands for, if `record` would accept them. */
struct error *record_options_read(const struct document *document, const struct node *node,
				  string_list *words);

/** Add the words of @text, split at spaces outside quotes. False if a quote is left open. */
bool words_split(const char *text, string_list *words);
