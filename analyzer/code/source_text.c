#include "code/source_text.h"

#include "base/text.h"

#define MAX_EXCERPT_SIZE 200

void source_set_text(struct source *source, const char *text)
{
	buffer_add(&source->text, text);
	for (char *rest = source->text.bytes; rest && *rest;)
		ARRAY_PUSH(&source->starts, (uint32_t)(strsep(&rest, "\n") - source->text.bytes));
}

void source_fini(struct source *source)
{
	free(source->text.bytes);
	free(source->starts.items);
}

const char *source_line(const struct source *source, uint32_t line)
{
	return line && line <= source->starts.count
		       ? source->text.bytes + source->starts.items[line - 1]
		       : "";
}

char *source_excerpt(const struct source *source, uint32_t line)
{
	struct buffer text = {0};
	for (const char *c = skip_spaces(source_line(source, line)); *c;) {
		bool within_character = (*c & 0xc0) == 0x80 && text.length < MAX_EXCERPT_SIZE + 3;
		if (text.length >= MAX_EXCERPT_SIZE && !within_character)
			break;
		const char *next = skip_spaces(c);
		if (next == c)
			buffer_add_char(&text, *next++);
		else if (*next)
			buffer_add_char(&text, ' ');
		c = next;
	}
	return text.bytes;
}
