// The report as one HTML file: the sources in page/, and between them every number that they draw.
#pragma once

#include "base/buffer.h"
#include "views/views.h"

/** page/page.html with its styles and scripts, from page/embed.cmake. */
extern const char html_template[];

/** The bits for report_add_views(). The page has every view, and makes its own scaling. */
#define HTML_VIEWS (~(1u << VIEW_scaling))

/**
 * @selection is the one that @report's rows were chosen by. More are hidden if the page would be
 * too large. Each variant is the baseline in turn, and in the end the same as before.
 */
struct error *render_html(struct report *report, const struct selection *selection,
			  struct buffer *out);
