#include "cli/request.h"

#include "base/text.h"
#include "compare/match/joins.h"
#include "render/html/html.h"
#include "views/views.h"

#include <math.h>
#include <regex.h>
#include <strings.h>
#include <unistd.h>

#define SPACED_WORD(word) " " #word

#define DEFAULT_TOP 20
#define SCREEN_CANDIDATE_ROWS 100 // One screen chooses its own rows among these.

const struct option_spec output_file_option[] = {
	{"--output", "-o", "FILE",
	 "write to FILE, in the format of its extension\n(.txt .oneview .md .csv .json .html)"},
	{0},
};

const struct option_spec comparison_options[] = {
	{"--baseline", NULL, "NAME", "measure changes against this variant (the first)"},
	{"--fail-if-slower", NULL, "PERCENT",
	 "exit with 3 if wall time or a hot function is\nclearly slower, by more than this; needs "
	 "repeats"},
	{0},
};

const struct option_spec output_options[] = {
	{"--format", NULL, "FORMAT", "text, oneview, markdown, csv, json or html"},
	{"--view", NULL, "VIEW[,VIEW]...",
	 "the tables to show (functions), any of:" VIEWS(SPACED_WORD)},
	{"--top", NULL, "N",
	 "show at most N rows, with every column (in text,\nwhat fits one screen)"},
	{"--min-coverage", NULL, "PERCENT",
	 "hide rows below this in every variant (0.01; 1 on\none screen; 0 in csv and json)"},
	{"--all", NULL, NULL, "show every row, unfolded, and every warning"},
	{"--fold", NULL, "MODE",
	 "auto: one row for a runtime's insides (default in\ntext and html); none: a row for each "
	 "function"},
	{"--filter", NULL, "REGEX", "show rows whose name or module matches"},
	{"--from", NULL, "SECONDS", "leave out the time before this, from the run's start"},
	{"--to", NULL, "SECONDS", "leave out the time after this"},
	{"--symbols", NULL, NULL, "in text, list what each row merges, and why"},
	{0},
};

const struct option_spec match_options[] = {
	{"--match", NULL, "MODE",
	 "source: a row for each source function (default)\nsymbol: a row for each module and "
	 "symbol"},
	{"--inline", NULL, "MODE",
	 "auto: inlined time moves to a function that runs\non its own in some variant (default)\n"
	 "none: it stays with the caller; all: it always moves"},
	{"--join", NULL, "NAME=REGEX",
	 "make one row NAME of the rows or symbols that\nmatch; may be repeated"},
	{0},
};

static const struct format formats[] = {
	// name, extension, renderer, whether it is for programs
	{"text", ".txt", render_text, false},        {"oneview", ".oneview", render_oneview, false},
	{"markdown", ".md", render_markdown, false}, {"csv", ".csv", render_csv, true},
	{"json", ".json", render_json, true},        {"html", ".html", NULL, false},
};

void request_fini(struct request *request)
{
	free(request->match.joins.items);
}

static struct error *parse_format(const struct arguments *arguments, struct request *request)
{
	if (request->file && strcmp(request->file, "-") == 0)
		request->file = NULL;
	const char *extension = request->file ? strrchr(base_name(request->file), '.') : NULL;
	const char *names[COUNT_OF(formats)];
	int format = extension ? -1 : 0;
	for (size_t i = 0; i < COUNT_OF(formats); i++) {
		names[i] = formats[i].name;
		if (extension && strcasecmp(extension, formats[i].extension) == 0)
			format = (int)i;
	}
	TRY(option_choice(arguments, "--format", names, COUNT_OF(names), &format));
	if (format < 0)
		return error_advise(
			error_new("no format has the extension %s", extension),
			"Use .txt, .oneview, .md, .csv, .json or .html, or add --format.");
	request->format = &formats[format];
	if (!request->format->render && !request->file && isatty(STDOUT_FILENO))
		return error_advise(error_new("a page of HTML is of no use on a terminal"),
				    "Write it to a file, as with `-o report.html`; sweep leaves "
				    "one in its folder.");
	return NULL;
}

static struct error *check_filter(const char *filter)
{
	regex_t compiled;
	int code = filter ? regcomp(&compiled, filter, REG_EXTENDED | REG_NOSUB) : 0;
	if (filter && code == 0)
		regfree(&compiled);
	if (code == 0)
		return NULL;
	char reason[128];
	regerror(code, &compiled, reason, sizeof reason);
	return error_advise(
		error_new("--filter `%s` is not a regular expression: %s", filter, reason),
		"Put a backslash before a bracket that stands for itself.");
}

static struct error *parse_views(const struct arguments *arguments, struct request *request)
{
	ARRAY_EACH(given, &arguments->options) {
		AUTO_FREE char *list =
			compare_optional(given->name, "--view") == 0 ? xstrdup(given->value) : NULL;
		for (char *rest = list; rest;) {
			int kind = 0;
			TRY(option_value_choice("--view", strsep(&rest, ","), view_names,
						VIEW_KINDS, &kind));
			request->views |= 1u << kind;
		}
	}
	if (!request->views)
		request->views = 1u << VIEW_functions;
	if (!request->format->render)
		request->views = HTML_VIEWS;
	if (request->format->render == render_oneview && request->views != 1u << VIEW_functions)
		return error_advise(error_new("the oneview format holds only the function table"),
				    "Use text, markdown, csv or json for other views.");
	if (request->format->render == render_csv && __builtin_popcount(request->views) > 1)
		return error_advise(error_new("a CSV file holds one view"),
				    "Write a file for each, or use json.");
	return NULL;
}

static struct error *parse_gate(const char *text, double *limit_pct)
{
	char *end = NULL;
	*limit_pct = text ? strtod(text, &end) : NAN;
	if (text && (end == text || end[*end == '%'] || !(*limit_pct >= 0 && isfinite(*limit_pct))))
		return error_new("--fail-if-slower must be a percentage of 0 or more, not `%s`",
				 text);
	return NULL;
}

static struct error *parse_seconds(const struct arguments *arguments, const char *name,
				   double *seconds)
{
	const char *text = option_value(arguments, name);
	char *end = NULL;
	if (text && (!isfinite(*seconds = strtod(text, &end)) || *seconds < 0 || end == text ||
		     end[*end == 's']))
		return error_advise(
			error_new("%s must be a number of seconds, not `%s`", name, text),
			"Count from the run's start, as in %s 1.5.", name);
	return NULL;
}

static struct error *parse_stretch(const struct arguments *arguments, struct request *request)
{
	request->from_s = option_value(arguments, "--to") ? 0 : NAN;
	request->to_s = INFINITY;
	TRY(parse_seconds(arguments, "--from", &request->from_s));
	TRY(parse_seconds(arguments, "--to", &request->to_s));
	if (request->to_s <= request->from_s)
		return error_advise(error_new("the stretch from %g s to %g s is empty",
					      request->from_s, request->to_s),
				    "Give --to a later time than --from.");
	return NULL;
}

struct error *match_options_parse(const struct arguments *arguments, struct match_options *match)
{
	static const char *const modes[] = {"source", "symbol"};
	static const char *const inlinings[] = {"auto", "none", "all"};
	int mode = MATCH_SOURCE, inlining = INLINE_AUTO;

	TRY(option_choice(arguments, "--match", modes, COUNT_OF(modes), &mode));
	TRY(option_choice(arguments, "--inline", inlinings, COUNT_OF(inlinings), &inlining));
	if (mode == MATCH_SYMBOL && inlining == INLINE_ALL)
		return error_new("--inline all needs --match source: inlined code has no symbol");
	*match = (struct match_options){(enum match_mode)mode,
					.inlining = (enum inline_mode)inlining};
	ARRAY_EACH(given, &arguments->options) {
		if (compare_optional(given->name, "--join") != 0)
			continue;
		TRY(join_check(given->value));
		ARRAY_PUSH(&match->joins, given->value);
	}
	return NULL;
}

struct error *request_parse(const struct arguments *arguments, struct request *request)
{
	TRY(parse_format(arguments, request));
	struct selection *selection = &request->selection;
	if (!option_value(arguments, "--all") && !request->format->for_programs) {
		selection->top = request->format->render == render_text ? DEFAULT_TOP : 0;
		selection->min_coverage_pct = DEFAULT_MIN_COVERAGE_PCT;
	}
	TRY(option_whole_number(arguments, "--top", 1, INT32_MAX, &selection->top));
	TRY(option_percentage(arguments, "--min-coverage", &selection->min_coverage_pct));
	TRY(check_filter(selection->filter = option_value(arguments, "--filter")));

	TRY(parse_views(arguments, request));
	TRY(parse_stretch(arguments, request));
	TRY(parse_gate(option_value(arguments, "--fail-if-slower"), &request->slower_pct));
	request->baseline = option_value(arguments, "--baseline");
	request->symbols = option_value(arguments, "--symbols");
	bool is_text = request->format->render == render_text,
	     all = option_value(arguments, "--all");
	selection->for_programs = request->format->for_programs || all;
	request->tells_all = all || (!is_text && request->format->render);
	request->fits_screen = is_text && !all && !request->symbols &&
			       request->views == 1u << VIEW_functions &&
			       !option_value(arguments, "--top") && !selection->filter;
	request->has_min_coverage = option_value(arguments, "--min-coverage");
	if (request->fits_screen)
		selection->top = SCREEN_CANDIDATE_ROWS;
	TRY(match_options_parse(arguments, &request->match));

	static const char *const foldings[] = {"none", "auto"};
	// A filter is there to find rows, which folding would hide.
	int folds = (is_text || !request->format->render) && !all && !selection->filter;
	TRY(option_choice(arguments, "--fold", foldings, COUNT_OF(foldings), &folds));
	request->match.folds = folds;
	request->page_folds = folds || !option_value(arguments, "--fold");
	return NULL;
}
