#include "sweep/plan_reader.h"

#include "base/files.h"
#include "base/text.h"
#include "compare/match/joins.h"
#include "compare/stats/change.h"
#include "compiler/variables.h"
#include "sweep/duration.h"
#include "sweep/matrix.h"

#include <math.h>

#define DEFAULT_REPEATS 5
#define DEFAULT_TOLERANCE 1e-6
// A shorter turn would be spent on stopping and continuing.
#define MIN_TURN_S 0.01
#define MAX_TURN_S 10.0
#define MAX_TIME_LIMIT_S (365 * 86400.0)

static const char *const keys[] = {
	"run",
	"build",
	"setup",
	"matrix",
	"run-matrix",
	"variants",
	"exclude",
	"env",
	"baseline",
	"repeats",
	"warm-up",
	"record",
	"time-limit",
	"build-time-limit",
	"check",
	"metric",
	"tolerance",
	"check-per",
	"metric-is-better",
	"max-repeats",
	"precision",
	"join",
	"count",
	"turns",
};

static struct error *check_keys(const struct document *document, const struct node *mapping,
				const char *const *known, size_t count)
{
	ARRAY_EACH(entry, &mapping->entries) {
		const char *key = entry->key->text;
		bool is_known = starts_with(key, "x-"); // a place for anchors
		for (size_t i = 0; i < count; i++)
			is_known |= strcmp(key, known[i]) == 0;
		if (!is_known)
			return error_suggest(
				document_error(document, entry->key, "there is no key `%s`", key),
				key, known, count);
	}
	return NULL;
}

static struct error *read_count(const struct plan *plan, const char *key, uint32_t least,
				uint32_t *count)
{
	const struct node *node = plan_setting(plan, key);
	if (!node)
		return NULL;
	const char *text = node->text;
	if (!least && is_one_of(text, strlen(text), "true True yes on"))
		text = "1";
	else if (!least && is_one_of(text, strlen(text), "false False no off"))
		text = "0";
	unsigned long long number = strtoull(text, NULL, 10);
	if (!*text || text[count_digits(text)] || number < least || number > PLAN_MAX_REPEATS)
		return document_error(&plan->document, node,
				      "`%s` must be a whole number from %u to %d, not `%s`", key,
				      least, PLAN_MAX_REPEATS, text);
	*count = (uint32_t)number;
	return NULL;
}

static struct error *read_switch(const struct plan *plan, const char *key, bool *is_on)
{
	const struct node *node = plan_setting(plan, key);
	if (!node)
		return NULL;
	*is_on = is_one_of(node->text, strlen(node->text), "true True TRUE yes Yes on");
	if (*is_on || is_one_of(node->text, strlen(node->text), "false False FALSE no No off"))
		return NULL;
	return document_error(&plan->document, node, "`%s` must be true or false, not `%s`", key,
			      node->text);
}

static struct error *read_duration(const struct plan *plan, const char *key, double *duration_s)
{
	const struct node *node = plan_setting(plan, key);
	if (!node)
		return NULL;
	*duration_s = duration_parse_s(node->text);
	if (*duration_s > 0 && *duration_s <= MAX_TIME_LIMIT_S)
		return NULL;
	return error_advise(document_error(&plan->document, node,
					   "`%s` must be a time above 0 and up to a year, not `%s`",
					   key, node->text),
			    "Write it as 90s, 10m, 1h30m or 01:30:00.");
}

static struct error *read_margin(const struct plan *plan, const struct node *node, bool is_relative,
				 double *margin)
{
	if (!node)
		return NULL;
	struct error *error = answer_number(node->text, margin);
	bool is_percent = is_relative && ends_with(node->text, "%");
	size_t length = strspn(node->text, "0123456789.+-eEdD ");
	bool is_valid = !error && *margin >= 0 && !node->text[length + is_percent];
	error_free(error);
	if (!is_valid)
		return error_advise(
			document_error(&plan->document, node,
				       "a tolerance must be a number from 0 up, not `%s`",
				       node->text),
			"Write 1e-9, 0.1%% or {relative: 1e-9, absolute: 1e-12}.");
	*margin /= is_percent ? 100 : 1;
	return NULL;
}

static struct error *read_tolerance(struct plan *plan)
{
	static const char *const kinds[] = {"relative", "absolute"};
	const struct node *node = plan_setting(plan, "tolerance");
	plan->tolerance.covers_whole_numbers = node;
	if (!node || node->kind != NODE_MAPPING)
		return read_margin(plan, node, true, &plan->tolerance.relative);
	TRY(check_keys(&plan->document, node, kinds, COUNT_OF(kinds)));
	plan->tolerance.relative = 0;
	TRY(read_margin(plan, node_get(node, "relative"), true, &plan->tolerance.relative));
	return read_margin(plan, node_get(node, "absolute"), false, &plan->tolerance.absolute);
}

static struct error *read_repeats(struct plan *plan)
{
	TRY(read_count(plan, "max-repeats", 1, &plan->max_repeats));
	if (plan->max_repeats && plan->max_repeats < plan->repeats)
		plan->repeats = plan->max_repeats;
	TRY(read_count(plan, "repeats", 1, &plan->repeats));
	if (!plan->max_repeats)
		plan->max_repeats = plan->repeats;
	if (plan->max_repeats >= plan->repeats)
		return NULL;
	return error_advise(document_error(&plan->document, plan_setting(plan, "max-repeats"),
					   "`max-repeats` is %u, which is less than `repeats`",
					   plan->max_repeats),
			    "Raise it to %u or more, or lower `repeats`.", plan->repeats);
}

/** The percent sign is required, since 0.5 might mean half of one percent or half of the time. */
static struct error *read_precision(struct plan *plan)
{
	const struct node *node = plan_setting(plan, "precision");
	if (!node)
		return NULL;
	char *end;
	plan->precision_pct = strtod(node->text, &end);
	if (end > node->text && strcmp(end + strspn(end, " "), "%") == 0 &&
	    plan->precision_pct >= 0 && plan->precision_pct < 100)
		return NULL;
	return error_advise(
		document_error(&plan->document, node,
			       "`precision` must be a percentage from 0 to under 100, not `%s`",
			       node->text),
		"Write it with the sign, as 2%% or 0.5%%.");
}

/** A join is the text NAME=REGEX. They may be in a list, or be written as NAME: REGEX. */
static struct error *read_joins(struct plan *plan, const struct node *node, const char *name)
{
	ARRAY_EACH(entry, &node->entries)
		TRY(read_joins(plan, entry->value, entry->key ? entry->key->text : name));
	if (node->kind != NODE_TEXT)
		return NULL;
	const char *text = name ? intern_format(&plan->document.strings, "%s=%s", name, node->text)
				: node->text;
	struct error *error = join_check(text);
	if (error)
		return error_wrap(error, "%s, line %u", plan->document.path, node->line);
	ARRAY_PUSH(&plan->joins, text);
	return NULL;
}

/** An empty `check` or `metric` would look like a safeguard, and be none. */
static struct error *read_post_run(struct plan *plan, const char *key, const char **command)
{
	TRY(script_read(&plan->document, plan->document.root, key, command));
	const struct node *node = node_get(plan->document.root, key);
	if (!node || *command)
		return NULL;
	return error_advise(
		document_error(&plan->document, node, "`%s` is empty", key),
		"Give it a command, such as grep energy \"$RUN_STDOUT\", or remove it.");
}

static struct error *read_metric(struct plan *plan)
{
	TRY(read_post_run(plan, "metric", &plan->metric));
	const struct node *better = plan_setting(plan, "metric-is-better");
	if (better && !is_one_of(better->text, strlen(better->text), "higher lower"))
		return document_error(&plan->document, better,
				      "`metric-is-better` must be higher or lower, not `%s`",
				      better->text);
	// Guessing the direction could name the worst variant as the winner.
	if (plan->metric && !better)
		return error_advise(document_error(&plan->document, plan_setting(plan, "metric"),
						   "`metric` does not say which way is better"),
				    "Add `metric-is-better: higher` or `metric-is-better: lower`.");
	plan->metric_is_better = plan->metric ? better->text : NULL;
	return NULL;
}

static struct error *read_turns(struct plan *plan)
{
	const struct node *node = plan_setting(plan, "turns");
	struct error *not_a_switch = read_switch(plan, "turns", &plan->takes_turns);
	if (not_a_switch) {
		error_free(not_a_switch);
		plan->takes_turns = true;
		plan->turn_s = duration_parse_s(node->text);
		// A bare number might be meant as true, as seconds or as milliseconds.
		if (!(plan->turn_s >= MIN_TURN_S && plan->turn_s <= MAX_TURN_S) ||
		    !node->text[strspn(node->text, "0123456789. ")])
			return error_advise(document_error(&plan->document, node,
							   "`turns` must be true, false or a time "
							   "from 10ms to 10s, not `%s`",
							   node->text),
					    "Write `turns: true`, or the length of a turn with its "
					    "unit, as 50ms.");
	}
	if (!plan->takes_turns || !plan->metric)
		return NULL;
	return error_advise(
		document_error(&plan->document, node,
			       "`turns` cannot be used with `metric`: the program's own clock "
			       "runs on while it is stopped"),
		"Remove `metric`, to rank by wall time, or remove `turns`.");
}

static struct error *find_folder(struct plan *plan)
{
	const char *path = plan->document.path;
	AUTO_CLOSE int regular = file_open_regular(path);
	// A pipe has no folder of its own.
	bool has_folder = regular >= 0 && base_name(path) != path && !starts_with(path, "/dev/std");
	AUTO_FREE char *folder =
		has_folder ? xstrndup(path, (size_t)(base_name(path) - path)) : xstrdup(".");
	char *absolute = path_absolute(folder);
	if (!absolute)
		return error_from_errno("cannot find the current folder");
	plan->folder = intern_owned(&plan->document.strings, absolute);
	return NULL;
}

/** A variant would be named for a compiler or flags that it never got. */
static struct error *check_stand_in_choices(const struct plan *plan)
{
	ARRAY_EACH(variant, &plan->variants) {
		const struct plan_build *build = &plan->builds.items[variant->build];
		for (uint32_t i = build->scripts.build ? build->variables.count : 0;
		     i < variant->variables.count; i++) {
			const struct variable *variable = &variant->variables.items[i];
			if (*variable->value &&
			    is_one_of(variable->name, strlen(variable->name), STAND_IN_CHOICES))
				return error_advise(error_new("%s: no build would get the %s of %s",
							      plan->document.path, variable->name,
							      variant->name),
						    "Give the file a `build`, and set the variable "
						    "in `matrix` or `variants`.");
		}
	}
	return NULL;
}

struct error *plan_read(struct plan *plan, const char *path, record_checker *check_record)
{
	*plan = (struct plan){.repeats = DEFAULT_REPEATS,
			      .precision_pct = DEFAULT_PRECISION_PCT,
			      .tolerance.relative = DEFAULT_TOLERANCE};
	struct error *error = document_init(&plan->document, path);
	if (error)
		return error;
	const struct node *root = plan->document.root;
	if (root->kind != NODE_MAPPING)
		return error_advise(
			document_error(&plan->document, root, "the file %s",
				       root->is_blank ? "is empty" : "has no `key: value` lines"),
			"It needs at least `run: COMMAND`, with a space after the colon.");
	TRY(check_keys(&plan->document, root, keys, COUNT_OF(keys)));
	TRY(find_folder(plan));
	TRY(scripts_read(&plan->document, root, &plan->scripts));
	TRY(read_post_run(plan, "check", &plan->check));
	TRY(read_tolerance(plan));
	TRY(read_metric(plan));
	TRY(read_turns(plan));
	TRY(read_repeats(plan));
	TRY(read_precision(plan));
	TRY(read_switch(plan, "count", &plan->counts));
	if (plan_setting(plan, "join"))
		TRY(read_joins(plan, plan_setting(plan, "join"), NULL));
	TRY(read_count(plan, "warm-up", 0, &plan->warm_ups));
	TRY(read_duration(plan, "time-limit", &plan->time_limit_s));
	TRY(read_duration(plan, "build-time-limit", &plan->build_time_limit_s));
	TRY(record_options_read(&plan->document, plan_setting(plan, "record"), check_record,
				&plan->record_options));
	TRY(matrix_expand(plan));
	TRY(check_stand_in_choices(plan));

	const struct node *baseline = plan_setting(plan, "baseline");
	if (baseline && (error = plan_choose_baseline(plan, baseline->text)))
		return error_wrap(error, "%s, line %u", path, baseline->line);
	return NULL;
}
