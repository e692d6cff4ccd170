#include "sweep/preview.h"

#include "base/console.h"
#include "base/progress.h"
#include "base/text.h"
#include "sweep/backlog.h"

#include <stdio.h>

#define KEY_COLUMNS 18

static void print_setting(int indent, const char *key, const char *text)
{
	AUTO_FREE char *copy = text && *text ? xstrdup(text) : NULL;
	for (char *rest = copy; rest; key = "") {
		AUTO_FREE char *line = printable(strsep(&rest, "\n"));
		printf("%*s%-*s%s\n", indent, "", KEY_COLUMNS - indent, key, line);
	}
}

static void print_scripts(int indent, const struct scripts *scripts, const struct scripts *known)
{
	if (scripts->setup != known->setup)
		print_setting(indent, "setup", scripts->setup ? scripts->setup : "(none)");
	if (scripts->build != known->build)
		print_setting(indent, "build", scripts->build ? scripts->build : "(none)");
	if (scripts->run != known->run)
		print_setting(indent, "run", scripts->run);
}

static void print_limit(const char *key, double limit_s)
{
	AUTO_FREE char *text = limit_s ? duration_text(limit_s) : NULL;
	print_setting(0, key, text);
}

static void print_settings(const struct plan *plan)
{
	print_setting(0, "from", plan->folder);
	print_scripts(0, &plan->scripts, &(struct scripts){0});
	AUTO_BUFFER struct buffer options = {0};
	ARRAY_EACH(option, &plan->record_options) {
		buffer_separate(&options, " ");
		buffer_add_shell_word(&options, *option);
	}
	print_setting(0, "record", options.bytes);
	print_setting(0, "check", plan->check);
	if (plan->check)
		printf("%-*s%g relative, %g absolute\n", KEY_COLUMNS, "tolerance",
		       plan->tolerance.relative, plan->tolerance.absolute);
	print_setting(0, "metric", plan->metric);
	print_setting(0, "metric-is-better", plan->metric_is_better);
	if (plan->max_repeats > plan->repeats)
		printf("%-*s%u\n", KEY_COLUMNS, "max-repeats", plan->max_repeats);
	if (plan->max_repeats > plan->repeats || plan_setting(plan, "precision"))
		printf("%-*s%g%%\n", KEY_COLUMNS, "precision", plan->precision_pct);
	if (plan->warm_ups)
		printf("%-*s%u\n", KEY_COLUMNS, "warm-up", plan->warm_ups);
	print_limit("time-limit", plan->time_limit_s);
	print_limit("build-time-limit", plan->build_time_limit_s);
}

static void print_item(const char *heading, const char *to_do, const variable_list *variables)
{
	AUTO_BUFFER struct buffer line = {0};
	buffer_format(&line, "%s (%s)", heading, to_do);
	ARRAY_EACH(variable, variables) {
		buffer_format(&line, "%s%s=", variable == variables->items ? ": " : " ",
			      variable->name);
		buffer_add_shell_word(&line, variable->value);
	}
	AUTO_FREE char *safe = printable(line.bytes);
	puts(safe);
}

void preview_print(const struct sweep_state *state)
{
	const struct plan *plan = state->plan;
	AUTO(backlog_fini) struct backlog backlog;
	backlog_init(&backlog, state);
	print_settings(plan);
	putchar('\n');
	for (uint32_t i = 0; i < plan->builds.count; i++) {
		const struct plan_build *build = &plan->builds.items[i];
		AUTO_FREE char *heading = xformat("build %s", build->name);
		if (build->scripts.build)
			print_item(heading, state->build_ids[i] ? "done" : "to do",
				   &build->variables);
	}
	for (uint32_t i = 0; i < plan->variants.count; i++) {
		const struct plan_variant *variant = &plan->variants.items[i];
		AUTO_FREE char *heading = xformat("run %s", variant->name);
		uint32_t runs = backlog_runs(&backlog, i);
		AUTO_FREE char *to_do = xformat("%s%u of %u to do", i ? "" : "baseline, ", runs,
						runs > plan->repeats ? runs : plan->repeats);
		print_item(heading, to_do, &variant->variables);
		print_scripts(2, &plan->builds.items[variant->build].scripts, &plan->scripts);
	}
	AUTO_FREE char *summary = preview_summary(state);
	AUTO_FREE char *safe = printable(summary);
	printf("\n%s\n", safe);
}

char *preview_summary(const struct sweep_state *state)
{
	const struct plan *plan = state->plan;
	AUTO(backlog_fini) struct backlog backlog;
	backlog_init(&backlog, state);
	uint32_t builds = 0, runs = 0;
	for (uint32_t i = 0; i < plan->builds.count; i++)
		builds += !state->build_ids[i] && plan->builds.items[i].scripts.build;
	for (uint32_t i = 0; i < plan->variants.count; i++)
		runs += backlog_runs(&backlog, i);
	bool may_go_on = plan->max_repeats > plan->repeats;
	AUTO_FREE char *repeats =
		may_go_on ? xformat("%u to %u repeats", plan->repeats, plan->max_repeats)
			  : xformat("%u repeat%s", plan->repeats, plural(plan->repeats));
	return xformat("%u variant%s, %s each, in %s: %u build%s and %s%u run%s to do",
		       plan->variants.count, plural(plan->variants.count), repeats, state->folder,
		       builds, plural(builds), may_go_on ? "at least " : "", runs, plural(runs));
}

void preview_warn(const struct plan *plan)
{
	const struct node *matrix = plan_setting(plan, "run-matrix");
	if (!matrix || !plan->scripts.build)
		return;
	ARRAY_EACH(entry, &matrix->entries) {
		const char *name = entry->key->text;
		if (!script_mentions(plan->scripts.build, name))
			continue;
		AUTO_FREE char *cause = xformat(
			"`build` mentions %s, which `run-matrix` sets only for runs.", name);
		warn(cause, "If builds differ by it, move it to `matrix`.");
	}
}
