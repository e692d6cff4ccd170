// The text of one source file, by line.
#pragma once

#include "base/buffer.h"
#include "base/memory.h"

struct source {
	struct buffer text; // the file's lines, each ending in a null byte
	index_list starts;
};

/** Fill the zeroed @source. */
void source_set_text(struct source *source, const char *text);
void source_fini(struct source *source);

/** The start of a line, with its spaces squeezed, for the caller to free. NULL if it is empty. */
char *source_excerpt(const struct source *source, uint32_t line);

/** The text of @line, counting from 1, or "" if there is no such line. */
const char *source_line(const struct source *source, uint32_t line);

static inline const char *skip_spaces(const char *text)
{
	return text + strspn(text, " \t\r");
}
