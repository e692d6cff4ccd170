// Making names fit a column.
#pragma once

#include <stddef.h>

/**
 * The printable @name, shortened to at most @columns. The least informative parts go first: the
 * insides of template arguments and parameter lists, the return type, then the outer scopes. A
 * template that dispatches a kernel is shown by that kernel. The caller frees the result.
 */
char *shorten_name(const char *name, size_t columns);

/** The columns in which @name loses only its return type, and the insides of its brackets. */
size_t shorten_plain_columns(const char *name);

/** The columns in which @name keeps its function's own name, its class, and a region's line. */
size_t shorten_least_columns(const char *name);

/** @text, shortened to at most @columns by cutting out its middle. The caller frees it. */
char *shorten_middle(const char *text, size_t columns);
