// Any bytes as a table, all the way through matching and every format.

#include "compare/table_build.h"
#include "compare/variants/load.h"
#include "render/html/html.h"
#include "render/render.h"
#include "views/views.h"

#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static size_t count_tags(const char *html)
{
	size_t count = 0;
	for (; (html = strchr(html, '<')); html++)
		count++;
	return count;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_CLOSE int fd = memfd_create("table", 0);
	if (write(fd, data, size) != (ssize_t)size)
		abort();
	AUTO_FREE char *path = xformat("/proc/self/fd/%d", fd);
	AUTO(variant_list_fini) variant_list variants = {0};
	struct error *error = variants_add(&variants, path);
	if (error) {
		error_free(error);
		return 0;
	}

	AUTO(report_fini) struct report report = {0};
	error_free(table_init(&report.table, &variants, 0,
			      &(struct match_options){size % 4 ? MATCH_SOURCE : MATCH_SYMBOL,
						      .inlining = INLINE_AUTO}));
	// CSV, which comes last, takes a single view.
	bool has_all_views = size % 3 != 0;
	error_free(report_add_views(&report, has_all_views ? ~0u : 1u << size / 3 % VIEW_KINDS));
	renderer *const renderers[] = {render_text, render_oneview, render_markdown, render_json,
				       render_csv};
	AUTO_BUFFER struct buffer out = {0};
	for (size_t i = 0; i < COUNT_OF(renderers) - has_all_views; i++)
		renderers[i](
			&report,
			&(struct render_options){20 + size % 200, false, true, .has_blocks = true},
			&out);
	size_t page_start = out.length;
	error_free(render_html(&report, &(struct selection){0}, &out));
	if (memchr(buffer_text(&out), '\033', out.length) ||
	    count_tags(out.bytes + page_start) != count_tags(html_template))
		abort();
	return 0;
}
