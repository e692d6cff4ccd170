#include "cli/output.h"

#include "base/files.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/messages.h"
#include "compare/notes.h"
#include "compare/stats/gate.h"
#include "compare/table_build.h"
#include "compare/variants/load.h"
#include "compare/variants/stretch.h"
#include "profile/file_header.h"
#include "profile/reader.h"
#include "raw/run.h"
#include "render/html/html.h"
#include "render/text/screen.h"
#include "stored_sweep/reader.h"
#include "views/views.h"

#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

static struct error *find_baseline(const variant_list *variants, const char *name,
				   uint32_t *baseline)
{
	*baseline = variants_default_baseline(variants);
	if (!name)
		return NULL;
	ARRAY_EACH(failed, &variants->failed)
		if (strcmp(failed->name, name) == 0)
			return error_advise(
				error_new("--baseline %s has no usable run: %s", name,
					  failed->reason),
				"Mend that and run the sweep again, or choose another.");
	AUTO_BUFFER struct buffer names = {0};
	for (*baseline = 0; *baseline < variants->count; ++*baseline) {
		if (strcmp(variants->items[*baseline].name, name) == 0)
			return NULL;
		buffer_separate(&names, ", ");
		buffer_add(&names, variants->items[*baseline].name);
	}
	return error_advise(error_new("--baseline %s is none of the variants", name),
			    "They are: %s.", buffer_text(&names));
}

struct error *output_check_file(const char *file, const variant_list *variants)
{
	struct stat output, input;
	if (!file || stat(file, &output) < 0)
		return NULL;
	AUTO_FREE char *real = realpath(file, NULL);
	bool is_input = file_is_profile(file) ||
			(real && (file_belongs_to_sweep(real) || file_belongs_to_raw_run(real)));
	ARRAY_EACH(run, &variants->runs)
		is_input |= stat(run->path, &input) == 0 && S_ISREG(input.st_mode) &&
			    input.st_dev == output.st_dev && input.st_ino == output.st_ino;
	return is_input ? error_advise(error_new("writing %s would destroy a profile, a part of a "
						 "run or sweep, or a table being read",
						 file),
				       "Choose another name with -o.")
			: NULL;
}

struct error *output_write(const char *file, const struct buffer *content)
{
	struct error *error = file ? file_write(file, content) : NULL;
	if (error)
		return error_advise(error, "Give -o a file in a folder that you can write to.");
	if (!file) {
		fwrite(buffer_text(content), 1, content->length, stdout);
		fflush(stdout);
	}
	return NULL;
}

static struct error *check_gate(const struct request *request, const variant_list *variants)
{
	// A variant that failed fails the gate, whatever the others show.
	if (isnan(request->slower_pct) || variants->failed.count)
		return NULL;
	ARRAY_EACH(variant, variants)
		if (variant_is_faulty(variant))
			return NULL;
	if (variants->count < 2)
		return error_advise(
			error_new("--fail-if-slower needs a baseline and another variant"),
			"Name both.");
	ARRAY_EACH(variant, variants)
		if (variant->runs < 2)
			return error_advise(error_new("--fail-if-slower needs repeats, and %s has "
						      "only one complete run",
						      variant->name),
					    "Give each variant as a folder of runs, 5 or so, or "
					    "use `crossprof sweep`.");
	return NULL;
}

static struct error *make_report(const struct request *request, const variant_list *variants,
				 uint32_t baseline, struct report *report)
{
	TRY(table_init(&report->table, variants, baseline, &request->match));
	report->is_page = request->views == HTML_VIEWS;
	TRY(report_add_views(report, request->views));
	ARRAY_EACH(view, &report->views)
		view_select(view, &request->selection);
	return NULL;
}

static struct error *print_report(const struct request *request, struct report *report)
{
	int fd = request->file ? -1 : STDOUT_FILENO;
	struct render_options options = {.columns = terminal_columns(fd),
					 .colour = wants_colour(fd),
					 .symbols = request->symbols,
					 .has_blocks = locale_is_utf8()};
	AUTO_BUFFER struct buffer words = {0};
	for (char *const *word = request->words; *word; word++) {
		buffer_separate(&words, " ");
		buffer_add_shell_word(&words, *word);
	}
	AUTO_BUFFER struct buffer out = {0};
	if (request->fits_screen)
		render_screen(report, options, request->has_min_coverage, buffer_text(&words),
			      &out);
	else if (request->format->render)
		request->format->render(report, &options, &out);
	else
		TRY(render_html(report, &request->selection, &out));
	TRY(output_write(request->file, &out));

	// These formats have no room for notes. JSON has those of all views but the function table.
	renderer *render = request->format->render;
	EACH_VIEW(view, report) {
		AUTO_FREE char *notes = render_view_notes(view, report->table.variants);
		if (*notes && (render == render_csv || render == render_oneview ||
			       (render == render_json && !view->title)))
			say("crossprof: %s", notes);
	}
	ARRAY_EACH(warning, &report->table.warnings)
		if (request->tells_all || notes_relevance(&report->table, warning))
			warn(warning->cause, warning->remedy);
	return NULL;
}

/** The gate judges unfolded rows, so that its answer does not depend on the format. */
static int apply_gate(const struct request *request, const variant_list *variants,
		      uint32_t baseline)
{
	if (isnan(request->slower_pct))
		return STATUS_DONE;
	struct match_options unfolded = request->match;
	unfolded.folds = false;
	AUTO(table_fini) struct table table = {0};
	struct error *error = table_init(&table, variants, baseline, &unfolded);
	if (error)
		return report_error(error, STATUS_FAILED);
	AUTO(string_list_fini) string_list slowdowns = {0};
	gate_list_failures(&table, request->slower_pct, &slowdowns);
	ARRAY_EACH(sentence, &slowdowns)
		say("crossprof: --fail-if-slower %g: %s", request->slower_pct, *sentence);
	return slowdowns.count ? STATUS_SLOWER : STATUS_DONE;
}

/** Write the page to @file, with every view and the usual rows, whatever @asked chose to print. */
static struct error *leave_page(const struct request *asked, const variant_list *variants,
				uint32_t baseline, const char *file)
{
	struct request request = {.selection.min_coverage_pct = DEFAULT_MIN_COVERAGE_PCT,
				  .match = asked->match,
				  .views = HTML_VIEWS};
	request.match.folds = asked->page_folds;
	AUTO(report_fini) struct report report = {0};
	AUTO_BUFFER struct buffer out = {0};
	TRY(make_report(&request, variants, baseline, &report));
	TRY(render_html(&report, &request.selection, &out));
	TRY(file_write(file, &out));
	say("crossprof: for a browser, and to send on: %s", file);
	return NULL;
}

/** Unless @page is NULL, an HTML report goes there as well. */
static int output(const struct arguments *arguments, const char *file, const char *page,
		  char *const *words)
{
	AUTO(request_fini) struct request request = {.file = file, .words = words};
	struct error *error = request_parse(arguments, &request);
	if (error)
		return usage_error(arguments, error);

	AUTO(variant_list_fini) variant_list variants = variant_list_new();
	for (; *words; words++)
		if ((error = variants_add(&variants, *words)))
			return report_error(error, STATUS_FAILED);
	uint32_t baseline;
	if ((error = find_baseline(&variants, request.baseline, &baseline)) ||
	    (error = check_gate(&request, &variants)))
		return usage_error(arguments, error);
	if ((error = output_check_file(request.file, &variants)) ||
	    (!isnan(request.from_s) &&
	     (error = stretch_cut(&variants, request.from_s, request.to_s))))
		return report_error(error, STATUS_FAILED);

	AUTO(report_fini) struct report report = {0};
	if ((error = make_report(&request, &variants, baseline, &report)) ||
	    (error = print_report(&request, &report)) ||
	    (page && (error = leave_page(&request, &variants, baseline, page))))
		return report_error(error, STATUS_FAILED);
	return apply_gate(&request, &variants, baseline);
}

int output_table(const struct arguments *arguments)
{
	return output(arguments, option_value(arguments, "--output"), NULL, arguments->words.items);
}

struct error *output_check(const struct arguments *arguments)
{
	AUTO(request_fini) struct request request = {0};
	return request_parse(arguments, &request);
}

int output_sweep(const struct arguments *arguments, const char *folder)
{
	AUTO_FREE char *word = xstrdup(folder);
	AUTO_FREE char *page = stored_path(folder, STORED_PAGE);
	return output(arguments, NULL, page, (char *[]){word, NULL});
}
