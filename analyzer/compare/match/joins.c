#include "compare/match/joins.h"

#include "base/text.h"
#include "compare/match/folds.h"
#include "compare/match/row_labels.h"
#include "names/demangle.h"

#include <regex.h>

// The module of a row that joins those of several.
#define SEVERAL_MODULES "several"

struct join {
	const char *text;
	const char *name;
	regex_t pattern;
	bool is_required;
	bool has_matched;
};

struct joiner {
	struct match *match;
	ARRAY(struct join) joins;
	struct map by_text;  // from a name, and whether it has time, to 1 + its first join, or 0
	struct map new_rows; // from an old row, or from a join's name
	const char **labels; // of the old rows
	const char **folds;  // of the old rows; NULL for none
	match_row_list rows;
};

static struct error *compile(const char *text, regex_t *pattern)
{
	const char *equals = strchr(text, '=');
	if (!equals || equals == text || !equals[1])
		return error_advise(error_new("the join `%s` is not of the form NAME=REGEX", text),
				    "Write it as 'force=^(force|omp_outlined)'.");
	int code = regcomp(pattern, equals + 1, REG_EXTENDED | REG_NOSUB);
	if (code == 0)
		return NULL;
	char reason[128];
	regerror(code, pattern, reason, sizeof reason);
	return error_advise(error_new("in the join `%s`, `%s` is not a regular expression: %s",
				      text, equals + 1, reason),
			    "Put a backslash before a bracket that stands for itself.");
}

struct error *join_check(const char *text)
{
	regex_t pattern;
	TRY(compile(text, &pattern));
	regfree(&pattern);
	return NULL;
}

static void joiner_fini(struct joiner *joiner)
{
	ARRAY_EACH(join, &joiner->joins)
		regfree(&join->pattern);
	free(joiner->joins.items);
	free(joiner->labels);
	free(joiner->folds);
	map_fini(&joiner->by_text);
	map_fini(&joiner->new_rows);
}

static struct error *add_join(struct joiner *joiner, const char *text, bool is_required)
{
	struct join join = {
		.text = text,
		.name = intern_owned(&joiner->match->strings, xstrndup(text, strcspn(text, "="))),
		.is_required = is_required};
	TRY(compile(text, &join.pattern));
	ARRAY_PUSH(&joiner->joins, join);
	return NULL;
}

/** The first join that matches @text, as it is or demangled; or NONE. */
static uint32_t first_match(struct joiner *joiner, const char *text, bool has_time)
{
	uint32_t *known =
		map_at(&joiner->by_text,
		       map_pair(interner_number(&joiner->match->strings, text), has_time));
	if (*known != NONE)
		return *known - 1;
	AUTO_FREE char *plain = demangle(text);
	*known = 0;
	for (uint32_t index = joiner->joins.count; index--;) {
		struct join *join = &joiner->joins.items[index];
		if (regexec(&join->pattern, text, 0, NULL, 0) == 0 ||
		    regexec(&join->pattern, plain, 0, NULL, 0) == 0) {
			join->has_matched |= has_time;
			*known = index + 1;
		}
	}
	return *known - 1;
}

/** The name of the joined row that gets the time of @symbol in @row, or NULL. */
static const char *joined_name(struct joiner *joiner, const struct match_row *row,
			       const char *symbol, bool has_time)
{
	const char *label = joiner->labels[row - joiner->match->rows.items];
	const char *texts[] = {row->name, symbol, label};
	uint32_t first = NONE;
	for (size_t i = 0; i < COUNT_OF(texts); i++) {
		uint32_t index = texts[i] ? first_match(joiner, texts[i], has_time) : NONE;
		first = index < first ? index : first;
	}
	if (first != NONE)
		return joiner->joins.items[first].name;
	ARRAY_EACH(join, &joiner->joins)
		if (join->name == row->name)
			return join->name;
	return NULL;
}

static void add_to_joined(struct match_row *joined, const struct match_row *part)
{
	if (joined->module != part->module)
		joined->module = SEVERAL_MODULES;
	if (joined->file != part->file || joined->line != part->line) {
		joined->file = NULL;
		joined->line = 0;
	}
	joined->is_own |= part->is_own;
	if (joined->kind != part->kind)
		joined->kind = ROW_FUNCTION;
}

static void move(struct joiner *joiner, const struct profile *profile, struct placement *placement)
{
	struct match *match = joiner->match;
	const struct match_row *old = &match->rows.items[placement->any_row];
	bool has_time = placement->row != NONE;
	const char *name =
		joiner->joins.count
			? joined_name(joiner, old,
				      profile->functions.items[placement->function].name, has_time)
			: NULL;
	placement->reasons |= name ? MERGE_JOINED : 0;
	if (!name && joiner->folds)
		name = joiner->folds[placement->any_row];
	uint32_t *index = map_at(&joiner->new_rows,
				 name ? map_pair(true, interner_number(&match->strings, name))
				      : map_pair(false, placement->any_row));
	bool is_new = *index == NONE;
	if (is_new)
		*index = ARRAY_PUSH(&joiner->rows, *old);
	struct match_row *row = &joiner->rows.items[*index];
	if (name && is_new) {
		row->name = name;
		row->key = intern_format(&match->strings, "joined\n%s", name);
	} else if (name && has_time) {
		add_to_joined(row, old);
	}
	placement->any_row = *index;
	placement->row = has_time ? *index : NONE;
}

struct error *joins_apply(struct match *match, const struct match_input *inputs,
			  const struct match_options *options, const string_list *optional)
{
	AUTO(joiner_fini) struct joiner joiner = {.match = match};
	ARRAY_EACH(text, &options->joins)
		TRY(add_join(&joiner, *text, true));
	ARRAY_EACH(text, optional)
		TRY(add_join(&joiner, *text, false));
	if (!joiner.joins.count && !options->folds)
		return NULL;

	joiner.folds = options->folds ? folds_list(match, inputs) : NULL;
	joiner.labels = match_labels(match, match->rows.count);
	AUTO_FREE const char **shown = match_labels(match, match->timed_rows);
	memcpy(joiner.labels, shown, match->timed_rows * sizeof *shown);

	// The rows with time have to come first.
	uint32_t timed_rows = 0;
	for (int has_time = true; has_time >= false; has_time--) {
		for (size_t run = 0; run < match->run_count; run++)
			for (uint32_t i = 0; i < inputs[run].profile->frames.count; i++)
				if ((match->placements[run][i].row != NONE) == has_time)
					move(&joiner, inputs[run].profile,
					     &match->placements[run][i]);
		timed_rows = has_time ? joiner.rows.count : timed_rows;
	}
	free(match->rows.items);
	match->rows = joiner.rows;
	match->timed_rows = timed_rows;

	ARRAY_EACH(join, &joiner.joins)
		if (join->is_required && !join->has_matched)
			return error_advise(
				error_new("the join `%s` matches no row or symbol", join->text),
				"`--all --symbols` lists them. Put a backslash before a dot, a "
				"plus "
				"or a bracket that stands for itself.");
	return NULL;
}
