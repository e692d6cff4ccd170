// The text format: the headline, each view, and the findings.

#include "render/text/bars.h"
#include "render/text/grid.h"
#include "render/text/headline.h"

static void add_findings(const struct terminal *terminal, const finding_list *findings)
{
	if (findings->count)
		terminal_end_line(terminal);
	const struct brevity *brevity = terminal->options->brevity;
	// What explains a difference is the last to go.
	uint32_t room = brevity ? brevity->findings : UINT32_MAX;
	const struct finding *kept = NULL;
	ARRAY_EACH(finding, findings)
		kept = !kept && finding->kind->explains_difference && room > 1 ? finding : kept;
	room -= kept != NULL;
	ARRAY_EACH(finding, findings) {
		if (finding->is_minor || (finding != kept && !room))
			continue;
		room -= finding != kept;
		buffer_add(terminal->out, "- ");
		terminal_wrapped(terminal, finding->text, GAP, GAP);
	}
}

void render_text(const struct report *report, const struct render_options *options,
		 struct buffer *out)
{
	const struct terminal terminal = {options, out};
	terminal_add_headline(&terminal, &report->table);
	EACH_VIEW(view, report)
		(view->series_column ? terminal_add_timeline
				     : terminal_add_view)(&terminal, &report->table, view);
	if (report->shows_functions)
		add_findings(&terminal, &report->findings);
}
