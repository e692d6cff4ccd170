#include "sweep/step_build.h"

#include "base/console.h"
#include "base/files.h"
#include "compiler/variables.h"
#include "job/sampling.h"
#include "stand_in_format.h"
#include "sweep/attempt.h"
#include "sweep/build_check.h"
#include "sweep/keep_opt_records.h"
#include "sweep/private_copy.h"
#include "sweep/program_links.h"
#include "sweep/sources.h"
#include "sweep/training.h"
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

/** Have the watcher hand the compilations of a build of @project to the stand-in. */
static void use_stand_in(struct attempt *attempt, uint32_t index, const char *build_dir,
			 const char *project, enum training_stage stage)
{
	const struct sweep_state *state = attempt->step->state;
	const struct plan_build *build = &state->plan->builds.items[index];
	static const char *const choices[] = {COMPILER_VARIABLE, FLAGS_VARIABLE,
					      FILE_FLAGS_VARIABLE};
	// What the variant leaves unset must not come from the user's shell.
	for (size_t i = 0; i < COUNT_OF(choices); i++)
		set_variable(
			attempt, choices[i],
			attempt_keep(attempt, training_flags(state, index, stage,
							     build_variable(build, choices[i]))));
	set_variable(attempt, STAND_IN_VARIABLE,
		     attempt_keep(attempt, installed_path(COLLECTOR_FOLDER "/" STAND_IN_PROGRAM)));
	set_variable(attempt, STAND_IN_BUILD_VARIABLE, build_dir);
	set_variable(attempt, STAND_IN_PROJECT_VARIABLE, project);
	// ccache sees only the project's flags, so it would give every variant the same object.
	set_variable(attempt, "CCACHE_DISABLE", "1");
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
static struct error *make(struct step *step, uint32_t index, const char *log, const char *records,
			  enum training_stage stage)
{
	const struct sweep_state *state = step->state;
	const struct plan_build *build = &state->plan->builds.items[index];
	AUTO_FREE char *build_dir = state_build_dir(state, index);
	// The folder is emptied, or make would keep objects that were compiled with the old flags.
	TRY(tree_remove(build_dir));
	TRY(folder_make(build_dir));
	if (!build->scripts.build)
		return NULL;
	AUTO_FREE char *project = NULL;
	if (build_uses_stand_in(build))
		TRY(private_copy_make(state, index, &project));
	AUTO(attempt_fini) struct attempt attempt;
	attempt_init(&attempt, step, index);
	attempt.what = ATTEMPT_TEXT(&attempt, "the build of %s", build->name);
	attempt.command.text = build->scripts.build;
	attempt.command.output = attempt.command.errors = log;
	attempt.command.time_limit_s = state->plan->build_time_limit_s;
	if (records)
		watch(&attempt, records);
	if (project)
		use_stand_in(&attempt, index, build_dir, project, stage);
	AUTO(opt_record_search_fini) struct opt_record_search before = {0};
	AUTO(opt_record_search_fini) struct opt_record_search after = {0};
	// The records that are written in a copy of the project are in $BUILD_DIR already.
	if (!project)
		opt_records_list(&before, state->plan->folder, build->scripts.build);
	TRY(attempt_execute(&attempt));
	AUTO_FREE char *problem = project && step->outcome == OUTCOME_DONE
					  ? build_check_notes(build, build_dir)
					  : NULL;
	if (problem)
		attempt_fail(&attempt, problem);
	else if (step_has_failed(step))
		attempt_show_log(&attempt, log);
	if (!project)
		opt_records_list(&after, state->plan->folder, build->scripts.build);
	return opt_records_keep(&before, &after,
				attempt_path(&attempt, build_dir, STORED_OPT_RECORDS));
}

static struct error *make_trained(struct step *step, uint32_t index, const char *log,
				  const char *records, uint64_t start_ns)
{
	AUTO_FREE char *build_dir = state_build_dir(step->state, index);
	TRY(make(step, index, log, records, TRAINING_GENERATE));
	if (step->outcome != OUTCOME_DONE)
		return NULL;
	TRY(program_links_make(build_dir, start_ns));
	TRY(training_run(step, index));
	if (step->outcome != OUTCOME_DONE)
		return NULL;
	TRY(file_write(records, &(struct buffer){0}));
	return make(step, index, log, records, TRAINING_USE);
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
	if (training_is_needed(build))
		TRY(make_trained(step, index, log, records, file_modified_ns(&start)));
	else
		TRY(make(step, index, log, records, TRAINING_NONE));
	if (step->outcome == OUTCOME_FAILED && !build_uses_stand_in(build) && blames_watcher(log)) {
		say("  Trying again without " WATCH_LIBRARY ", which tells what a build reads.");
		free(TAKE(step->failure));
		TRY(make(step, index, log, NULL, TRAINING_NONE));
	}
	AUTO_FREE char *build_dir = state_build_dir(state, index);
	if (step->outcome == OUTCOME_DONE && build_uses_stand_in(build))
		TRY(program_links_make(build_dir, file_modified_ns(&start)));
	if (step->outcome == OUTCOME_DONE && build->scripts.build)
		TRY(sources_note(state, index, records, file_modified_ns(&start)));
	TRY(tree_remove(records));
	return step->outcome == OUTCOME_DONE ? state_save_build(state, index) : NULL;
}
