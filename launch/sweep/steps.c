#include "sweep/steps.h"

#include "base/console.h"
#include "base/files.h"
#include "base/progress.h"
#include "base/system.h"
#include "base/text.h"
#include "profile/profile.h"
#include "profile/reader.h"
#include "raw/run.h"
#include "raw_format.h"
#include "sweep/folder.h"
#include "sweep/keep_opt_records.h"
#include "sweep/results.h"
#include "sweep/shell.h"

#include <signal.h>
#include <unistd.h>

#define STDOUT_LOG "stdout.log"
#define STDERR_LOG "stderr.log"
#define RECORD_LOG "record.log"
#define STAGED_RUN "run" // `record` wants a folder to itself
#define SHOWN_LINES 15
#define SHOWN_SIZE 4096

// A counting run gets this many times the time limit, and some more for its plan and the roofs.
#define COUNT_SLOWDOWN 4
#define COUNT_SET_UP_S 60

/** One command, and the strings that it needs. */
struct attempt {
	struct step *step;
	struct interner strings;
	const char *what;
	variable_list own_variables;
	struct shell_command command;
	struct command_result result;
};

#define TEXT(attempt, ...) intern_format(&(attempt)->strings, __VA_ARGS__)

static void set_variable(struct attempt *attempt, const char *name, const char *value)
{
	ARRAY_PUSH(&attempt->own_variables, (struct variable){name, value, NULL});
}

static void attempt_init(struct attempt *attempt, struct step *step, uint32_t index)
{
	const struct plan *plan = step->state->plan;
	const struct plan_build *build = &plan->builds.items[index];
	*attempt = (struct attempt){
		.step = step,
		.command = {.folder = plan->folder,
			    .setup = build->scripts.setup,
			    .variables = &build->variables,
			    .own_variables = &attempt->own_variables,
			    .time_limit_s = plan->time_limit_s},
	};
	set_variable(attempt, "BUILD_DIR",
		     TEXT(attempt, "%s/" FOLDER_BUILDS "/%s", step->state->root, build->name));
}

static void attempt_fini(struct attempt *attempt)
{
	interner_fini(&attempt->strings);
	free(attempt->own_variables.items);
}

static void set_run_variables(struct attempt *attempt, const struct plan_variant *variant,
			      uint32_t number, const char *folder)
{
	attempt->command.variables = &variant->variables;
	set_variable(attempt, "SWEEP_VARIANT", variant->name);
	set_variable(attempt, "SWEEP_REPEAT", TEXT(attempt, "%u", number));
	set_variable(attempt, "RUN_DIR", folder);
	set_variable(attempt, "RUN_STDOUT", TEXT(attempt, "%s/" STDOUT_LOG, folder));
	set_variable(attempt, "RUN_STDERR", TEXT(attempt, "%s/" STDERR_LOG, folder));
}

static void fail(struct attempt *attempt, const char *how)
{
	progress_clear();
	say("crossprof: error: %s %s", attempt->what, how);
	attempt->step->failure = valid_utf8(TEXT(attempt, "%s %s", attempt->what, how));
	attempt->step->outcome = attempt->result.timed_out ? OUTCOME_TIMED_OUT : OUTCOME_FAILED;
}

static struct error *execute(struct attempt *attempt)
{
	struct step *step = attempt->step;
	TRY(shell_run(&attempt->command, &attempt->result));
	step->elapsed_s = attempt->result.elapsed_s;
	step->outcome = OUTCOME_DONE;
	int status = attempt->result.status, signo = status - STATUS_SIGNAL_BASE;
	// Status 0 proves nothing after a signal: a batch system signals the job too, which may
	// then end early.
	if (supervisor_stop_signal()) {
		step->outcome = OUTCOME_STOPPED;
	} else if (attempt->result.timed_out) {
		AUTO_FREE char *limit = duration_text(attempt->command.time_limit_s);
		fail(attempt, TEXT(attempt, "was ended at the time limit of %s", limit));
	} else if (signo > 0 && signo < SIGRTMIN) {
		fail(attempt,
		     TEXT(attempt, "failed with status %d (%s)", status, strsignal(signo)));
	} else if (status) {
		fail(attempt, TEXT(attempt, "failed with status %d", status));
	}
	return NULL;
}

static bool has_failed(const struct step *step)
{
	return step->outcome == OUTCOME_FAILED || step->outcome == OUTCOME_TIMED_OUT;
}

/** @path, which is below the root, as the user would type it. */
static const char *path_as_typed(struct attempt *attempt, const char *path)
{
	const struct sweep_state *state = attempt->step->state;
	return TEXT(attempt, "%s%s", state->folder,
		    path + strlen(state->root) + ends_with(state->folder, "/"));
}

/** Print the last lines of the file at @path. False if it has none. */
static bool log_show_end(const char *path)
{
	AUTO_CLOSE int fd = file_open_regular(path);
	char text[SHOWN_SIZE + 1];
	off_t size = lseek(fd, 0, SEEK_END);
	ssize_t length = pread(fd, text, SHOWN_SIZE, size > SHOWN_SIZE ? size - SHOWN_SIZE : 0);
	while (length > 0 && strchr(" \t\r\n", text[length - 1]))
		length--;
	if (length <= 0)
		return false;
	text[length] = '\0';

	ssize_t start = length;
	for (int lines = 0; start > 0; start--) {
		char *c = &text[start - 1];
		if (*c == '\n' && ++lines == SHOWN_LINES)
			break;
		if (strchr("\t\r", *c)) // a NUL too
			*c = ' ';
	}
	say("  The end of %s:", path);
	for (char *rest = text + start; rest;)
		say("  | %s", strsep(&rest, "\n"));
	return true;
}

static bool show_log(struct attempt *attempt, const char *folder, const char *name)
{
	return log_show_end(path_as_typed(attempt, TEXT(attempt, "%s/%s", folder, name)));
}

struct error *step_build(struct step *step, uint32_t index)
{
	struct sweep_state *state = step->state;
	const struct plan_build *build = &state->plan->builds.items[index];
	AUTO(attempt_fini) struct attempt attempt;
	attempt_init(&attempt, step, index);
	const char *build_dir = TEXT(&attempt, "%s/" FOLDER_BUILDS "/%s", state->root, build->name);
	const char *logs = TEXT(&attempt, "%s/" FOLDER_BUILD_LOGS, state->root);
	// The folder is emptied, or make would keep objects that were compiled with the old flags.
	TRY(tree_remove(build_dir));
	TRY(folder_make(build_dir));
	TRY(folder_make(logs));
	if (build->scripts.build) {
		const char *log = TEXT(&attempt, "%s/%s.log", logs, build->name);
		attempt.what = TEXT(&attempt, "the build of %s", build->name);
		attempt.command.text = build->scripts.build;
		attempt.command.output = attempt.command.errors = log;
		attempt.command.time_limit_s = state->plan->build_time_limit_s;
		AUTO(opt_record_search_fini) struct opt_record_search before = {0};
		AUTO(opt_record_search_fini) struct opt_record_search after = {0};
		opt_records_list(&before, state->plan->folder, build->scripts.build);
		TRY(execute(&attempt));
		if (has_failed(step))
			log_show_end(path_as_typed(&attempt, log));
		opt_records_list(&after, state->plan->folder, build->scripts.build);
		TRY(opt_records_keep(&before, &after,
				     TEXT(&attempt, "%s/" FOLDER_OPT_RECORDS, build_dir)));
	}
	return step->outcome == OUTCOME_DONE ? state_save_build(state, index) : NULL;
}

static struct error *read_complete(const char *path, bool *is_complete)
{
	AUTO(profile_fini) struct profile profile = {0};
	TRY(profile_load(path, &profile));
	*is_complete = profile.summary.complete;
	return NULL;
}

static void check_profile(struct attempt *attempt, const char *staging)
{
	const char *path = TEXT(attempt, "%s/" STAGED_RUN "/" RUN_PROFILE, staging);
	bool is_complete = false;
	error_free(read_complete(path, &is_complete));
	if (!is_complete)
		fail(attempt, path_exists(path) ? "is incomplete" : "left no profile");
}

/** Show the program's logs, and that of the set-up and `record` if the fault may be theirs. */
static void show_run_logs(struct attempt *attempt, const char *folder)
{
	const char *run = TEXT(attempt, "%s/" STAGED_RUN, folder);
	AUTO(manifest_fini) struct manifest manifest = {0};
	manifest_read(run, &manifest);
	bool has_started = path_exists(TEXT(attempt, "%s/" STDERR_LOG, folder));
	show_log(attempt, folder, STDOUT_LOG);
	show_log(attempt, folder, STDERR_LOG);
	if (!has_started || !attempt->result.status || (manifest.ended && !manifest.status))
		show_log(attempt, folder, RECORD_LOG);
	else
		say("  Its logs are in %s.", path_as_typed(attempt, folder));
}

/** Run in a new temporary folder, *@staging. Repeat 0 is a warm-up, and is not recorded. */
static struct error *run_staged(struct attempt *attempt, const struct plan_variant *variant,
				uint32_t number, const char **staging)
{
	const struct sweep_state *state = attempt->step->state;
	const char *folder = TEXT(attempt, "%s/%s", state->root, variant->name);
	const char *label = number ? TEXT(attempt, "%u", number) : "warm-up";
	// The name is unique, in case ranks of a killed job live on beyond the supervisor's reach.
	*staging =
		TEXT(attempt, "%s/" FOLDER_RUNNING "%s.%08x", folder, label, (unsigned)random_id());
	TRY(folder_make(*staging));
	set_run_variables(attempt, variant, number, *staging);
	const char *build_dir = TEXT(attempt, "%s/" FOLDER_BUILDS "/%s", state->root,
				     state->plan->builds.items[variant->build].name);
	AUTO(string_list_fini) string_list options = {0};
	ARRAY_EACH(option, &state->plan->record_options)
		ARRAY_PUSH(&options, xstrdup(*option));
	if (path_is_folder(build_dir))
		ARRAY_PUSH(&options, xformat("--remarks=%s", build_dir));
	AUTO_FREE char *text =
		shell_wrap_run(state->plan->builds.items[variant->build].scripts.run, "record -o",
			       number ? TEXT(attempt, "%s/" STAGED_RUN, *staging) : NULL, &options);
	attempt->command.text = intern(&attempt->strings, text);
	attempt->command.output = TEXT(attempt, "%s/" STDOUT_LOG, *staging);
	attempt->command.errors = TEXT(attempt, "%s/" RECORD_LOG, *staging);
	TRY(execute(attempt));
	if (number && attempt->step->outcome == OUTCOME_DONE)
		check_profile(attempt, *staging);
	if (attempt->step->outcome == OUTCOME_DONE)
		return NULL;

	const char *failed = TEXT(attempt, "%s/" FOLDER_FAILED "%s", folder, label);
	TRY(folder_replace(*staging, failed));
	if (has_failed(attempt->step))
		show_run_logs(attempt, failed);
	return NULL;
}

struct error *step_warm_up(struct step *step, uint32_t index)
{
	const struct plan_variant *variant = &step->state->plan->variants.items[index];
	AUTO(attempt_fini) struct attempt attempt;
	attempt_init(&attempt, step, variant->build);
	attempt.what = TEXT(&attempt, "the warm-up of %s", variant->name);
	const char *staging;
	TRY(run_staged(&attempt, variant, 0, &staging));
	return step->outcome == OUTCOME_DONE ? tree_remove(staging) : NULL;
}

static struct error *unstage_run(struct attempt *attempt, const char *staging)
{
	static const char *const parts[] = {RUN_PROFILE, RAW_FOLDER};
	for (size_t i = 0; i < COUNT_OF(parts); i++) {
		const char *from = TEXT(attempt, "%s/" STAGED_RUN "/%s", staging, parts[i]);
		if (path_exists(from))
			TRY(folder_replace(from, TEXT(attempt, "%s/%s", staging, parts[i])));
	}
	rmdir(TEXT(attempt, "%s/" STAGED_RUN, staging));
	return NULL;
}

struct error *step_run(struct step *step, uint32_t index, uint32_t number, uint64_t round,
		       struct interim_test interim_test)
{
	struct sweep_state *state = step->state;
	const struct plan_variant *variant = &state->plan->variants.items[index];
	AUTO(attempt_fini) struct attempt attempt;
	attempt_init(&attempt, step, variant->build);
	attempt.what = TEXT(&attempt, "repeat %u of %s", number, variant->name);
	const char *staging;
	TRY(run_staged(&attempt, variant, number, &staging));
	if (step->outcome != OUTCOME_DONE)
		return NULL;

	struct repeat repeat = {.is_done = true,
				.stamp.round = round,
				.interim_test = interim_test,
				.elapsed_s = step->elapsed_s};
	TRY(state_save_repeat(state, index, &repeat, staging));
	TRY(unstage_run(&attempt, staging));
	TRY(folder_replace(staging,
			   TEXT(&attempt, "%s/%s/%u", state->root, variant->name, number)));
	ARRAY_EXTEND(&state->variants[index].repeats, number);
	state->variants[index].repeats.items[number - 1] = repeat;
	return NULL;
}

static struct error *parse_post_run_output(const char *path, enum post_run post_run, double *metric)
{
	AUTO_BUFFER struct buffer text = {0};
	struct error *error = file_read(path, RESULTS_MAX_ANSWER_SIZE, &text);
	if (error && text.length > RESULTS_MAX_ANSWER_SIZE) {
		error_free(error);
		return error_new("printed more than the limit of %d MiB",
				 RESULTS_MAX_ANSWER_SIZE >> 20);
	}
	if (error)
		return error_wrap(error, "lost its output");
	if (strlen(buffer_text(&text)) != text.length)
		return error_new("printed binary data instead of text");
	return post_run == POST_RUN_METRIC ? answer_number(buffer_text(&text), metric) : NULL;
}

/** Run `check` or `metric` on the run whose logs are in @folder. */
static struct error *execute_post_run(struct attempt *attempt, enum post_run post_run,
				      const char *folder, double *metric)
{
	const char *name = post_run_names[post_run];
	attempt->command.text = post_run_command(attempt->step->state->plan, post_run);
	attempt->command.output = TEXT(attempt, "%s/%s.out", folder, name);
	attempt->command.errors = TEXT(attempt, "%s/%s.log", folder, name);
	TRY(execute(attempt));
	struct error *fault =
		attempt->step->outcome == OUTCOME_DONE
			? parse_post_run_output(attempt->command.output, post_run, metric)
			: NULL;
	if (fault)
		fail(attempt, fault->cause);
	error_free(fault);
	if (has_failed(attempt->step)) {
		bool has_output = log_show_end(path_as_typed(attempt, attempt->command.output));
		if (!log_show_end(path_as_typed(attempt, attempt->command.errors)) && !has_output)
			show_log(attempt, folder, STDOUT_LOG);
	}
	return NULL;
}

struct error *step_post_run(struct step *step, uint32_t index, uint32_t number,
			    enum post_run post_run)
{
	struct sweep_state *state = step->state;
	const struct plan_variant *variant = &state->plan->variants.items[index];
	struct repeat *repeat = &state->variants[index].repeats.items[number - 1];
	const char *name = post_run_names[post_run];
	AUTO(attempt_fini) struct attempt attempt;
	attempt_init(&attempt, step, variant->build);
	const char *folder = TEXT(&attempt, "%s/%s/%u", state->root, variant->name, number);
	set_run_variables(&attempt, variant, number, folder);
	attempt.what = TEXT(&attempt, "`%s` on repeat %u of %s", name, number, variant->name);

	// Saving first removes an earlier command from repeat.json, before its output is replaced.
	TRY(state_save_repeat(state, index, repeat, folder));
	TRY(execute_post_run(&attempt, post_run, folder, &repeat->metric));
	repeat->has_passed[post_run] = step->outcome == OUTCOME_DONE;
	repeat->has_failed[post_run] = has_failed(step);
	return state_save_repeat(state, index, repeat, folder);
}

/** Count into the run @staged, with the logs in @folder. */
static struct error *run_counted(struct step *step, uint32_t index, const char *folder,
				 const char *staged)
{
	const struct sweep_state *state = step->state;
	const struct plan_variant *variant = &state->plan->variants.items[index];
	AUTO(attempt_fini) struct attempt attempt;
	attempt_init(&attempt, step, variant->build);
	attempt.what = TEXT(&attempt, "the counting run of %s", variant->name);
	set_run_variables(&attempt, variant, 0, folder);
	AUTO(string_list_fini) string_list options = {0};
	ARRAY_EACH(option, &state->plan->record_options)
		if (strcmp(*option, "--no-agent") == 0)
			ARRAY_PUSH(&options, xstrdup(*option));
	attempt.command.text =
		intern_owned(&attempt.strings,
			     shell_wrap_run(state->plan->builds.items[variant->build].scripts.run,
					    "count", staged, &options));
	attempt.command.output = TEXT(&attempt, "%s/" STDOUT_LOG, folder);
	attempt.command.errors = TEXT(&attempt, "%s/" RECORD_LOG, folder);
	attempt.command.time_limit_s =
		attempt.command.time_limit_s > 0
			? COUNT_SLOWDOWN * attempt.command.time_limit_s + COUNT_SET_UP_S
			: 0;
	TRY(execute(&attempt));
	if (has_failed(step)) {
		show_log(&attempt, folder, STDERR_LOG);
		show_log(&attempt, folder, RECORD_LOG);
	}
	return NULL;
}

static struct error *check_counted(struct step *step, uint32_t index, const char *folder)
{
	const struct plan_variant *variant = &step->state->plan->variants.items[index];
	AUTO(attempt_fini) struct attempt attempt;
	attempt_init(&attempt, step, variant->build);
	set_run_variables(&attempt, variant, 0, folder);
	attempt.what = TEXT(&attempt, "`check` on the counting run of %s", variant->name);
	TRY(execute_post_run(&attempt, POST_RUN_CHECK, folder, NULL));
	AUTO_FREE char *difference =
		step->outcome == OUTCOME_DONE
			? results_compare_answer(step->state, index, attempt.command.output)
			: NULL;
	if (difference)
		fail(&attempt, TEXT(&attempt, "found a wrong answer: %s", difference));
	if (has_failed(step))
		say("  Its counts are not kept, since it may have done other work than the timed "
		    "runs. Its logs are in %s.",
		    path_as_typed(&attempt, folder));
	return NULL;
}

/** Give the file @from the second name @to, or copy it where there are no hard links. */
static struct error *link_or_copy(const char *from, const char *to)
{
	if (link(from, to) == 0)
		return NULL;
	AUTO_BUFFER struct buffer content = {0};
	TRY(file_read(from, SIZE_MAX / 2, &content));
	return file_write(to, &content);
}

struct error *step_count(struct step *step, uint32_t index)
{
	const struct sweep_state *state = step->state;
	const char *name = state->plan->variants.items[index].name;
	uint32_t number = 1;
	while (!state->variants[index].repeats.items[number - 1].is_done)
		number++;
	AUTO_FREE char *profile = xformat("%s/%s/%u/" RUN_PROFILE, state->root, name, number);

	// The counts go into a copy of the first repeat, which replaces it once the answer is known
	// to be right. `count` writes a new file, so a second name for the old one is copy enough.
	AUTO_FREE char *folder = xformat("%s/%s/" FOLDER_COUNT, state->root, name);
	AUTO_FREE char *staged = xformat("%s/" STAGED_RUN, folder);
	AUTO_FREE char *counted = xformat("%s/" RUN_PROFILE, staged);
	TRY(tree_remove(folder));
	TRY(folder_make(staged));
	TRY(link_or_copy(profile, counted));
	TRY(run_counted(step, index, folder, staged));
	if (step->outcome == OUTCOME_DONE && state->plan->check)
		TRY(check_counted(step, index, folder));
	if (step->outcome == OUTCOME_DONE)
		TRY(file_publish(counted, profile));
	return tree_remove(staged);
}
