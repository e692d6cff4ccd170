#include "render/page.h"

#include "base/text.h"
#include "render/shorten.h"

size_t printable_columns(const char *text)
{
	AUTO_FREE char *safe = printable(text);
	return text_columns(safe);
}

void page_style(const struct page *page, const char *code)
{
	if (page->options->colour)
		buffer_add(page->out, code);
}

void page_spaces(const struct page *page, size_t count)
{
	buffer_format(page->out, "%*s", (int)count, "");
}

void page_fitted(const struct page *page, const char *text, size_t columns,
		 char *(*shorten)(const char *, size_t))
{
	AUTO_FREE char *safe = printable(text);
	AUTO_FREE char *fitted = shorten(safe, columns);
	buffer_add(page->out, fitted);
	page_spaces(page, columns - text_columns(fitted));
}

void page_end_line(const struct page *page)
{
	struct buffer *out = page->out;
	while (out->length && out->bytes[out->length - 1] == ' ')
		buffer_truncate(out, out->length - 1);
	buffer_add_char(out, '\n');
}

void page_wrapped(const struct page *page, const char *text, size_t used, size_t indent)
{
	AUTO_FREE char *safe = printable(text);
	for (const char *rest = safe; *rest; used = indent) {
		size_t size =
			text_prefix_size(rest, larger(page->options->columns, used + 2) - used);
		const char *space = rest[size] ? memrchr(rest, ' ', size + 1) : NULL;
		if (space && space > rest)
			size = (size_t)(space - rest);
		buffer_add_bytes(page->out, rest, size);
		page_end_line(page);
		rest += size + strspn(rest + size, " ");
		if (*rest)
			page_spaces(page, indent);
	}
}

size_t variant_columns(const variant_list *variants)
{
	size_t columns = 1;
	ARRAY_EACH(variant, variants)
		columns = larger(columns, printable_columns(variant->name));
	return smaller(columns, MAX_VARIANT_COLUMNS);
}

void page_banner(const struct page *page, const char *name, size_t columns)
{
	size_t used = smaller(printable_columns(name), columns);
	page_fitted(page, name, used, shorten_middle);
	for (size_t i = used; i < columns; i++)
		buffer_add_char(page->out, i == used ? ' ' : '-');
}

static void add_findings(const struct page *page, const finding_list *findings)
{
	if (findings->count)
		page_end_line(page);
	ARRAY_EACH(finding, findings) {
		buffer_add(page->out, "- ");
		page_wrapped(page, finding->text, GAP, GAP);
	}
}

void render_text(const struct report *report, const struct render_options *options,
		 struct buffer *out)
{
	const struct page page = {options, out};
	page_add_opening(&page, &report->table);
	if (report->has_functions)
		page_add_functions(&page, &report->table);
	ARRAY_EACH(view, &report->views)
		page_add_view(&page, view, report->table.variants);
	if (report->has_functions)
		add_findings(&page, &report->findings);
}
