// The options of the commands that print a table, and what they ask for.
#pragma once

#include "cli/options.h"
#include "compare/match/match.h"
#include "render/render.h"

#define DEFAULT_MIN_COVERAGE_PCT 0.01

extern const struct option_spec output_file_option[];
extern const struct option_spec output_options[];
extern const struct option_spec match_options[];
extern const struct option_spec comparison_options[];

/** The caller frees the list of joins. */
struct error *match_options_parse(const struct arguments *arguments, struct match_options *match);

struct format {
	const char *name;
	const char *extension;
	renderer *render;  // NULL for HTML, which goes back to the profiles
	bool for_programs; // The format hides nothing unless asked to.
};

struct request {
	const struct format *format;
	const char *file; // NULL for stdout
	struct selection selection;
	struct match_options match;
	unsigned views; // a bit for each view_kind
	const char *baseline;
	double slower_pct; // NAN without --fail-if-slower
	double from_s;     // NAN without --from and --to
	double to_s;
	bool symbols;
	bool has_min_coverage;
	bool fits_screen;
	bool tells_all; // warnings that bear on nothing shown too
	bool page_folds;
	char *const *words; // the variants
};

/** The caller has set the file. */
struct error *request_parse(const struct arguments *arguments, struct request *request);
void request_fini(struct request *request);
