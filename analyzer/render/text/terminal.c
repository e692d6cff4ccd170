#include "render/text/terminal.h"

#include "base/text.h"
#include "names/shorten.h"

size_t printable_columns(const char *text)
{
	AUTO_FREE char *safe = printable(text);
	return text_columns(safe);
}

void terminal_style(const struct terminal *terminal, const char *code)
{
	if (terminal->options->colour)
		buffer_add(terminal->out, code);
}

void terminal_spaces(const struct terminal *terminal, size_t count)
{
	buffer_format(terminal->out, "%*s", (int)count, "");
}

void terminal_fitted(const struct terminal *terminal, const char *text, size_t columns)
{
	AUTO_FREE char *safe = printable(text);
	AUTO_FREE char *fitted = shorten_middle(safe, columns);
	buffer_add(terminal->out, fitted);
	terminal_spaces(terminal, columns - text_columns(fitted));
}

void terminal_end_line(const struct terminal *terminal)
{
	struct buffer *out = terminal->out;
	while (out->length && out->bytes[out->length - 1] == ' ')
		buffer_truncate(out, out->length - 1);
	buffer_add_char(out, '\n');
}

void terminal_wrapped(const struct terminal *terminal, const char *text, size_t used, size_t indent)
{
	AUTO_FREE char *safe = printable(text);
	for (const char *rest = safe; *rest; used = indent) {
		size_t size =
			text_prefix_size(rest, larger(terminal->options->columns, used + 2) - used);
		const char *space = rest[size] ? memrchr(rest, ' ', size + 1) : NULL;
		if (space && space > rest)
			size = (size_t)(space - rest);
		buffer_add_bytes(terminal->out, rest, size);
		terminal_end_line(terminal);
		rest += size + strspn(rest + size, " ");
		if (*rest)
			terminal_spaces(terminal, indent);
	}
}

size_t variant_columns(const variant_list *variants, bool as_labels)
{
	size_t columns = 1;
	ARRAY_EACH(variant, variants) {
		AUTO_FREE char *label = render_variant_label(variant);
		columns = larger(columns, printable_columns(as_labels ? label : variant->name));
	}
	return smaller(columns, MAX_VARIANT_COLUMNS);
}

void terminal_banner(const struct terminal *terminal, const char *name, size_t columns)
{
	size_t used = smaller(printable_columns(name), columns);
	terminal_fitted(terminal, name, used);
	for (size_t i = used; i < columns; i++)
		buffer_add_char(terminal->out, i == used ? ' ' : '-');
}

const char *terminal_change_colour(const struct table *table, const struct change *change,
				   const char *text)
{
	if (!*text || *text == '0' || (!change_is_clear(change) && table->has_repeats))
		return NULL;
	return change->delta < 0 ? BLUE : YELLOW;
}
