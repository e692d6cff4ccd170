#include "base/console.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/messages.h"
#include "cli/output.h"
#include "compare/table_build.h"
#include "compare/variants/load.h"
#include "render/annotation.h"

#include <unistd.h>

#define MOST_LISTED 20

typedef ARRAY(const struct table_row *) row_list;

/** The rows with the name @wanted; or else those that have it as a part, in either case if need be.
 */
static void find_rows(const struct table *table, const char *wanted, row_list *rows)
{
	for (int step = 0; step < 5 && !rows->count; step++) {
		ARRAY_EACH(row, &table->rows) {
			AUTO_FREE char *listed = xformat("%s in %s", row->label, row->id.module);
			bool matches = step == 0 ? strcmp(row->label, wanted) == 0 ||
							   strcmp(listed, wanted) == 0
				       : step == 1 ? strcmp(row->id.name, wanted) == 0
				       : step == 2 ? strstr(row->label, wanted) != NULL
						   : strcasestr(row->label, wanted) != NULL;
			for (uint32_t variant = 0; step == 4 && variant < table->variants->count;
			     variant++)
				ARRAY_EACH(symbol, &row->cells[variant].symbols)
					matches |= strcmp(symbol->name, wanted) == 0;
			if (matches)
				ARRAY_PUSH(rows, row);
		}
	}
}

static struct error *explain_choice(const struct table *table, const char *wanted,
				    const row_list *rows)
{
	const uint32_t few = 5;
	uint32_t count = rows->count               ? rows->count
			 : table->rows.count < few ? table->rows.count
						   : few;
	AUTO_BUFFER struct buffer list = {0};
	for (uint32_t i = 0; i < count && i < MOST_LISTED; i++) {
		const struct table_row *row = rows->count ? rows->items[i] : &table->rows.items[i];
		AUTO_FREE char *label = printable(row->label);
		AUTO_FREE char *module = printable(row->id.module);
		buffer_format(&list, "\n%6.2f%%  %s in %s", table_largest_coverage(table, row),
			      label, module);
	}
	if (count > MOST_LISTED)
		buffer_format(&list, "\nand %u more", count - MOST_LISTED);
	return rows->count ? error_advise(error_new("%u rows have `%s` in their names", rows->count,
						    wanted),
					  "Name one of them:%s", list.bytes)
			   : error_advise(error_new("no row has `%s` in its name", wanted),
					  "The hottest are:%s", buffer_text(&list));
}

static struct error *print(const struct report *report, const char *wanted, bool as_json)
{
	AUTO_ARRAY row_list rows = {0};
	find_rows(&report->table, wanted, &rows);
	if (rows.count != 1)
		return explain_choice(&report->table, wanted, &rows);
	AUTO(annotator_fini) struct annotator annotator;
	TRY(annotator_init(&annotator, report));
	AUTO(annotation_fini) struct annotation annotation;
	annotation_init(&annotation, &annotator, rows.items[0]);
	AUTO_BUFFER struct buffer out = {0};
	if (as_json) {
		json_auto_t *json = annotation_json(&report->table, &annotation);
		AUTO_FREE char *text = json_dumps(json, JSON_INDENT(1));
		buffer_format(&out, "%s\n", text);
	} else {
		render_annotation(
			&report->table, &annotation,
			&(struct render_options){.columns = terminal_columns(STDOUT_FILENO),
						 .colour = wants_colour(STDOUT_FILENO),
						 .symbols = false},
			&out);
	}
	return output_write(NULL, &out);
}

static struct error *annotate(const struct arguments *arguments, const struct match_options *match,
			      bool as_json)
{
	char **words = arguments->words.items;
	AUTO(variant_list_fini) variant_list variants = variant_list_new();
	for (char **word = words + 1; *word; word++) {
		struct error *error = variants_add(&variants, *word);
		if (error && !word[1] && access(*word, F_OK) != 0 && access(words[0], F_OK) == 0) {
			free(TAKE(error->remedy));
			error = error_advise(error,
					     "Name the function first, and then the variants.");
		}
		TRY(error);
	}
	AUTO(report_fini) struct report report = {0};
	TRY(table_init(&report.table, &variants, variants_default_baseline(&variants), match));
	report.measures.table = &report.table;
	TRY(hotspots_load(&report.measures.loops, &report.table, HOTSPOT_LOOP));
	return print(&report, words[0], as_json);
}

static int run(const struct arguments *arguments)
{
	if (arguments->words.count < 2)
		return usage_error(
			arguments,
			error_advise(error_new("name a function, and at least one variant"),
				     "As in: crossprof annotate force gcc clang"));
	static const char *const formats[] = {"text", "json"};
	int format = 0;
	struct match_options match = {0};
	struct error *error =
		option_choice(arguments, "--format", formats, COUNT_OF(formats), &format);
	if (!error)
		error = match_options_parse(arguments, &match);
	int status = error ? usage_error(arguments, error)
			   : report_error(annotate(arguments, &match, format), STATUS_FAILED);
	free(match.joins.items);
	return status;
}

static const struct option_spec options[] = {
	{"--format", NULL, "FORMAT", "text or json"},
	{0},
};

const struct command annotate_command = {
	.name = "crossprof annotate",
	.summary = "show a function's source and instructions, side by side",
	.example = "crossprof annotate react gcc clang",
	.usage = "FUNCTION [NAME=]VARIANT... [OPTION]...",
	.details =
		"Print FUNCTION's source with each variant's time beside each line, and then each\n"
		"variant's hot loops as instructions, with the compiler's remarks. FUNCTION is a\n"
		"row's name, or a part of it. It needs neither the binaries nor the sources.",
	.options = {options, match_options},
	.run = run,
};
