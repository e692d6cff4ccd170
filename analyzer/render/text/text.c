// The text format: the headline, each view, the findings, and the result of a search.

#include "base/text.h"
#include "render/text/bars.h"
#include "render/text/brief_table.h"
#include "render/text/grid.h"
#include "render/text/headline.h"
#include "render/tuning_words.h"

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

static void add_tuning(const struct terminal *terminal, const struct table *table)
{
	struct tuning tuning = tuning_of(table);
	if (!tuning.stored)
		return;
	AUTO(tuning_words_fini) struct tuning_words words;
	tuning_words_init(&words, table, &tuning);
	terminal_end_line(terminal);
	terminal_style(terminal, BOLD);
	terminal_wrapped(terminal, words.answer, 0, 0);
	terminal_style(terminal, PLAIN);
	// These lines are unbroken, so that they can be pasted.
	ARRAY_EACH(setting, &words.settings) {
		AUTO_FREE char *safe = printable(setting->text);
		buffer_format(terminal->out, "  %-10s  %s\n", setting->label, safe);
	}
	ARRAY_EACH(sentence, &words.in_vain)
		terminal_wrapped(terminal, *sentence, 0, GAP);
	ARRAY_EACH(sentence, &words.notes)
		terminal_wrapped(terminal, *sentence, 0, GAP);
}

void render_text(const struct report *report, const struct render_options *options,
		 struct buffer *out)
{
	const struct terminal terminal = {options, out};
	terminal_add_headline(&terminal, &report->table);
	EACH_VIEW(view, report)
		(options->brevity      ? terminal_add_brief_table
		 : view->series_column ? terminal_add_timeline
				       : terminal_add_view)(&terminal, &report->table, view);
	if (!report->shows_functions)
		return;
	add_findings(&terminal, &report->findings);
	add_tuning(&terminal, &report->table);
}
