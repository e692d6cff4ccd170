#include "sweep/step_build.h"

#include "base/console.h"
#include "base/files.h"
#include "job/sampling.h"
#include "sweep/attempt.h"
#include "sweep/keep_opt_records.h"
#include "sweep/sources.h"
#include "watch_format.h"

#define MAX_LOG_SIZE (64 << 20)

static void set_variable(struct attempt *attempt, const char *name, const char *value)
{
	ARRAY_PUSH(&attempt->own_variables, (struct variable){.name = name, .value = value});
}

/** Have the build's processes log the files that they use in @records. */
static void watch(struct attempt *attempt, const char *records)
{
	const char *library =
		attempt_keep(attempt, installed_path(COLLECTOR_FOLDER "/" WATCH_LIBRARY));
	const char *others = getenv("LD_PRELOAD");
	ARRAY_EACH(variable, attempt->command.variables)
		if (strcmp(variable->name, "LD_PRELOAD") == 0)
			others = variable->value;
	set_variable(attempt, "LD_PRELOAD",
		     others ? ATTEMPT_TEXT(attempt, "%s:%s", others, library) : library);
	set_variable(attempt, WATCH_VARIABLE, records);
	// With its cache of inodes, ccache would not open the headers.
	set_variable(attempt, "CCACHE_NOINODECACHE", "1");
}

/** Whether the loader complained of our library in @log, as it may in a container. */
static bool blames_watcher(const char *log)
{
	AUTO_BUFFER struct buffer text = {0};
	error_free(file_read(log, MAX_LOG_SIZE, &text));
	return strstr(buffer_text(&text), WATCH_LIBRARY ")") ||
	       strstr(buffer_text(&text), WATCH_LIBRARY "' from") ||
	       strstr(buffer_text(&text), WATCH_LIBRARY ": ");
}

/** Run the build's command, if it has one. Unless @records is NULL, the build is watched. */
static struct error *make(struct step *step, uint32_t index, const char *log, const char *records)
{
	const struct sweep_state *state = step->state;
	const struct plan_build *build = &state->plan->builds.items[index];
	AUTO(attempt_fini) struct attempt attempt;
	attempt_init(&attempt, step, index);
	const char *build_dir = attempt_keep(&attempt, state_build_dir(state, index));
	// The folder is emptied, or make would keep objects that were compiled with the old flags.
	TRY(tree_remove(build_dir));
	TRY(folder_make(build_dir));
	if (!build->scripts.build)
		return NULL;
	attempt.what = ATTEMPT_TEXT(&attempt, "the build of %s", build->name);
	attempt.command.text = build->scripts.build;
	attempt.command.output = attempt.command.errors = log;
	attempt.command.time_limit_s = state->plan->build_time_limit_s;
	if (records)
		watch(&attempt, records);
	AUTO(opt_record_search_fini) struct opt_record_search before = {0};
	AUTO(opt_record_search_fini) struct opt_record_search after = {0};
	opt_records_list(&before, state->plan->folder, build->scripts.build);
	TRY(attempt_execute(&attempt));
	if (step_has_failed(step))
		attempt_show_log(&attempt, log);
	opt_records_list(&after, state->plan->folder, build->scripts.build);
	return opt_records_keep(&before, &after,
				attempt_path(&attempt, build_dir, STORED_OPT_RECORDS));
}

struct error *step_build(struct step *step, uint32_t index)
{
	struct sweep_state *state = step->state;
	const struct plan_build *build = &state->plan->builds.items[index];
	AUTO_FREE char *logs = stored_path(state->root, STORED_BUILD_LOGS);
	AUTO_FREE char *log = stored_build_log(state->root, build->name);
	AUTO_FREE char *records = xformat("%s/%s.watched", logs, build->name);
	TRY(folder_make(logs));
	TRY(file_write(records, &(struct buffer){0}));
	struct stat start; // The file system's clock may differ from this host's.
	if (stat(records, &start) < 0)
		return error_from_errno("cannot find %s", records);
	TRY(make(step, index, log, records));
	if (step->outcome == OUTCOME_FAILED && blames_watcher(log)) {
		say("  Trying again without " WATCH_LIBRARY ", which tells what a build reads.");
		free(TAKE(step->failure));
		TRY(make(step, index, log, NULL));
	}
	if (step->outcome == OUTCOME_DONE && build->scripts.build)
		TRY(sources_note(state, index, records, file_modified_ns(&start)));
	TRY(tree_remove(records));
	return step->outcome == OUTCOME_DONE ? state_save_build(state, index) : NULL;
}
