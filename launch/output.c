#include "output.h"

#include "base/files.h"
#include "base/text.h"
#include "messages.h"
#include "render/render.h"

#include <regex.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#define DEFAULT_TOP 20
#define DEFAULT_MIN_COVERAGE_PCT 0.01

const struct option_spec output_options[] = {
	{"--format", NULL, "FORMAT", "text, oneview, markdown, csv or json"},
	{"--output", "-o", "FILE",
	 "write to FILE, in the format of its extension\n(.txt .oneview .md .csv .json)"},
	{"--view", NULL, "VIEW", "what to show: functions"},
	{"--top", NULL, "N", "show at most N rows (20 in text)"},
	{"--min-coverage", NULL, "PERCENT",
	 "hide rows below this in every variant (0.01;\n0 in csv and json)"},
	{"--all", NULL, NULL, "show every row"},
	{"--filter", NULL, "REGEX", "show rows whose name or module matches"},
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
	{0},
};

static const struct format {
	const char *name;
	const char *extension;
	renderer *render;
	bool for_programs; // it hides nothing unless asked to
} formats[] = {
	{"text", ".txt", render_text, false},        {"oneview", ".oneview", render_oneview, false},
	{"markdown", ".md", render_markdown, false}, {"csv", ".csv", render_csv, true},
	{"json", ".json", render_json, true},
};

struct request {
	const struct format *format;
	const char *file; // NULL for stdout
	struct selection selection;
	struct match_options match;
};

static struct error *parse_format(const struct arguments *arguments, struct request *request)
{
	request->file = option_value(arguments, "--output");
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
		return error_advise(error_new("no format has the extension %s", extension),
				    "Use .txt, .oneview, .md, .csv or .json, or add --format.");
	request->format = &formats[format];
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

static struct error *parse_request(const struct arguments *arguments, struct request *request)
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

	static const char *const views[] = {"functions"};
	static const char *const modes[] = {"source", "symbol"};
	static const char *const inlinings[] = {"auto", "none", "all"};
	int view, mode = MATCH_SOURCE, inlining = INLINE_AUTO;
	TRY(option_choice(arguments, "--view", views, COUNT_OF(views), &view));
	TRY(option_choice(arguments, "--match", modes, COUNT_OF(modes), &mode));
	TRY(option_choice(arguments, "--inline", inlinings, COUNT_OF(inlinings), &inlining));
	if (mode == MATCH_SYMBOL && inlining == INLINE_ALL)
		return error_new("--inline all needs --match source: inlined code has no symbol");
	request->match = (struct match_options){(enum match_mode)mode, (enum inline_mode)inlining};
	return NULL;
}

static struct error *find_baseline(const variant_list *variants, const char *name,
				   uint32_t *baseline)
{
	AUTO_BUFFER struct buffer names = {0};
	for (*baseline = 0; name && *baseline < variants->count; ++*baseline) {
		if (strcmp(variants->items[*baseline].name, name) == 0)
			return NULL;
		buffer_separate(&names, ", ");
		buffer_add(&names, variants->items[*baseline].name);
	}
	return name ? error_advise(error_new("--baseline %s is none of the variants", name),
				   "They are: %s.", buffer_text(&names))
		    : NULL;
}

static struct error *check_not_an_input(const char *file, const variant_list *variants)
{
	struct stat output, input;
	if (!file || stat(file, &output) < 0)
		return NULL;
	bool is_input = file_is_profile(file);
	ARRAY_EACH(variant, variants)
		is_input |= stat(variant->path, &input) == 0 && S_ISREG(input.st_mode) &&
			    input.st_dev == output.st_dev && input.st_ino == output.st_ino;
	return is_input
		       ? error_advise(
				 error_new(
					 "writing %s would destroy a profile or a table being read",
					 file),
				 "Choose another name with -o.")
		       : NULL;
}

static struct error *print_table(const struct arguments *arguments, const struct request *request,
				 const variant_list *variants, uint32_t baseline)
{
	TRY(check_not_an_input(request->file, variants));
	AUTO(table_fini) struct table table;
	TRY(table_init(&table, variants, baseline, &request->match));
	TRY(table_select(&table, &request->selection));

	int fd = request->file ? -1 : STDOUT_FILENO;
	struct render_options options = {terminal_columns(fd), wants_colour(fd),
					 option_value(arguments, "--symbols")};
	AUTO_BUFFER struct buffer out = {0};
	request->format->render(&table, &options, &out);
	struct error *error = request->file ? file_write(request->file, &out) : NULL;
	if (error)
		return error_advise(error, "Give -o a file in a folder that you can write to.");
	if (!request->file) {
		fwrite(buffer_text(&out), 1, out.length, stdout);
		fflush(stdout);
	}

	// These formats have no room for a footer.
	AUTO_FREE char *footer = render_footer(&table);
	if (footer && (request->format->for_programs || request->format->render == render_oneview))
		say("crossprof: %s", footer);
	ARRAY_EACH(warning, &table.warnings)
		warn(*warning);
	return NULL;
}

int output_table(const struct arguments *arguments)
{
	struct request request = {0};
	struct error *error = parse_request(arguments, &request);
	if (error)
		return usage_error(arguments, error);
	AUTO(variant_list_fini) variant_list variants = {0};
	ARRAY_EACH(word, &arguments->words)
		if ((error = variants_add(&variants, *word)))
			return report_error(error, STATUS_FAILED);
	uint32_t baseline;
	if ((error = find_baseline(&variants, option_value(arguments, "--baseline"), &baseline)))
		return usage_error(arguments, error);
	return report_error(print_table(arguments, &request, &variants, baseline), STATUS_FAILED);
}
