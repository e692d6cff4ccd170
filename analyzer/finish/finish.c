#include "finish/finish.h"

#include "base/files.h"
#include "base/progress.h"
#include "base/text.h"
#include "finish/carry_counts.h"
#include "finish/select_processes.h"
#include "finish/write_run.h"
#include "place.h"
#include "profile/file_header.h"
#include "profile/reader.h"
#include "raw/leftovers.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static struct error *check_is_run(const char *run)
{
	AUTO_FREE char *profile = xformat("%s/" RUN_PROFILE, run);
	AUTO(string_list_fini) string_list names = {0};
	struct error *error = folder_list(run, &names);
	if (error)
		return error_advise(error, "Give the folder that `crossprof record -o` made.");
	// A concurrent finish writes the profile before it removes the raw files, so testing in
	// this order always finds one of them.
	if (run_has_raw(run) || path_exists(profile))
		return NULL;
	TRY(run_check_readable(run));
	error = error_new("%s is not a crossprof run: it has neither " RUN_PROFILE " nor raw files",
			  run);
	ARRAY_EACH(name, &names) {
		AUTO_FREE char *inner = xformat("%s/%s", run, *name);
		AUTO_FREE char *inner_profile = xformat("%s/" RUN_PROFILE, inner);
		if (path_exists(inner_profile))
			error_advise(error, "It holds runs, such as %s. Name each of them.", inner);
	}
	return error_advise(error, "Give the folder that `crossprof record -o` made.");
}

/** The first raw file that went into the existing @profile but is not in @files, or NULL. */
static char *find_vanished_file(const char *profile, const string_list *files)
{
	AUTO(string_list_fini) string_list used = {0};
	uint64_t size;
	error_free(profile_list_raw_files(profile, &used, &size));
	AUTO_INTERNER struct interner present = {0};
	ARRAY_EACH(name, files)
		intern_owned(&present, valid_utf8(base_name(*name)));
	ARRAY_EACH(name, &used)
		if (interner_find(&present, base_name(*name)) == NONE)
			return xstrdup(*name);
	return NULL;
}

static struct error *check_replaceable(const char *run, const char *profile,
				       const string_list *files)
{
	// A profile from a newer crossprof, or some other database, must not be replaced.
	if (file_is_database(profile))
		TRY(profile_check_format(profile));
	AUTO_FREE char *vanished = find_vanished_file(profile, files);
	if (!vanished)
		return NULL;
	return error_advise(
		error_new("%s was made from raw files that are gone, such as %s, and a new "
			  "one would lack their samples",
			  profile, vanished),
		"To keep both, move %s/" RAW_FOLDER " into a new folder and finish that.", run);
}

static struct error *no_samples(const char *run, const struct processes *processes,
				const struct profile *notes)
{
	struct error *error = error_new("%s has no samples", run);
	if (notes->warnings.count) {
		AUTO_FREE char *text =
			warning_text(&notes->warnings.items[notes->warnings.count - 1]);
		error_advise(error, "Note that %s", text);
	}
	if (processes->paused)
		error_advise(error, "The measured part was too short, or never began: check "
				    "--delay, --duration, --paused and the calls of MPI_Pcontrol.");
	uint64_t cpu_ns = 0;
	ARRAY_EACH(process, &processes->all)
		cpu_ns += process->cpu_ns;
	return error_advise(
		error, "The program used %.1f ms of CPU time. Give it more work, or raise --rate.",
		(double)cpu_ns / 1e6);
}

/** The inputs and results of the first pass. */
struct first_pass {
	const char *run;
	const struct worker_pool *pool;
	struct buffer boot;
	const string_list *files;
	struct processes processes;
	struct address_set address_set;
	bool is_thorough;  // It trusts no summary, and parses every sample.
	bool was_misled;   // The second pass found a file to be other than this one had it.
	bool drops_counts; // the run's present profile has counts that the new one cannot keep
};

static void first_pass_fini(struct first_pass *first_pass)
{
	free(first_pass->boot.bytes);
	processes_fini(&first_pass->processes);
	address_set_fini(&first_pass->address_set);
}

static void collect_scan(void *leader, uint32_t index, struct cursor *answer)
{
	struct first_pass *first_pass = leader;
	if (index == NONE)
		return;
	processes_add(&first_pass->processes, index, first_pass->files->items[index], answer);
	address_set_add(&first_pass->address_set, answer);
}

static void collect_addresses(void *leader, uint32_t index, struct cursor *answer)
{
	AUTO_PROCESSES struct processes known = {0};
	if (index == NONE)
		return;
	processes_add(&known, 0, "", answer);
	address_set_add(&((struct first_pass *)leader)->address_set, answer);
}

static struct error *scan_all(struct first_pass *first_pass, const struct manifest *manifest)
{
	error_free(file_read(PLACE_BOOT_FILE, 1 << 20, &first_pass->boot));
	buffer_truncate(&first_pass->boot, strcspn(buffer_text(&first_pass->boot), "\n"));
	const struct pass_settings settings = {
		.kind = PASS_SCAN, .run = first_pass->run, .boot = buffer_text(&first_pass->boot)};
	struct pass pass = {.settings = settings,
			    .stage = "reading",
			    .collect = collect_scan,
			    .leader = first_pass};
	ARRAY_EACH(name, first_pass->files)
		ARRAY_PUSH(&pass.tasks,
			   (struct pass_task){.file = *name,
					      .trusts_summary = !first_pass->is_thorough,
					      .is_thorough = first_pass->is_thorough});
	TRY(pass_run(&pass, first_pass->pool));
	processes_select(&first_pass->processes, manifest);

	// Programs that are left out of the table have added their addresses too. Resolving those
	// would cost time and cause warnings, so the selected files are scanned again alone.
	bool has_others = false;
	ARRAY_EACH(process, &first_pass->processes.all)
		has_others |= !process->selected && process->thread_rows;
	if (!has_others)
		return NULL;
	address_set_fini(&first_pass->address_set);
	pass = (struct pass){.settings = settings,
			     .stage = "reading the ranks",
			     .collect = collect_addresses,
			     .leader = first_pass};
	ARRAY_EACH(process, &first_pass->processes.all)
		if (process->selected)
			ARRAY_PUSH(&pass.tasks,
				   (struct pass_task){process->file,
						      .known_size = process->file_size,
						      .trusts_summary = process->is_from_summary,
						      .is_thorough = process->damaged_bytes > 0});
	return pass_run(&pass, first_pass->pool);
}

static struct error *build_profile(struct first_pass *first_pass, const char *path,
				   const struct manifest *manifest, bool *can_remove_raw)
{
	const char *run = first_pass->run;
	const struct processes *processes = &first_pass->processes;
	uint64_t threads = 0;
	ARRAY_EACH(process, &processes->all)
		threads += process->thread_rows;
	AUTO(profile_fini) struct profile profile = {0};
	AUTO(profile_writer_fini) struct profile_writer writer;
	TRY(profile_writer_init(&writer, path, threads));
	AUTO(profile_builder_fini) struct profile_builder builder;
	profile_builder_init(&builder, processes, &first_pass->address_set, run, &profile, &writer);
	builder.resolver.source_folders = &manifest->source_folders;
	builder.resolver.job_folder = manifest->job_folder;

	struct completeness completeness =
		completeness_check(run, processes, manifest, &profile.warnings);
	if (first_pass->drops_counts)
		warning_advise(
			warning_add(&profile.warnings, "counts_dropped",
				    "the run's counts were dropped, since they did not cover "
				    "the job that was merged into it."),
			"Run `crossprof count` again, with a command that runs all its jobs.");
	struct error *error =
		write_threads(&builder, first_pass->pool, buffer_text(&first_pass->boot));
	first_pass->was_misled = builder.was_misled;
	TRY(error);
	if (!profile.summary.threads) {
		engines_describe(&builder.engines, &profile);
		return no_samples(run, processes, &profile);
	}
	progress_report("writing", 0, 0);
	*can_remove_raw = write_run(&builder, manifest, &completeness) && completeness.settled;
	// Where locks do not work, another finish may have removed the run's copies of the binaries
	// while this one needed them.
	if (!run_has_raw(run))
		return error_new("the raw files of %s were removed while it was being finished",
				 run);
	return profile_writer_publish(&writer, &profile);
}

/** Whether a job has been merged into @run since its profile was made. */
static bool has_gained_job(const struct first_pass *first_pass)
{
	AUTO_FREE char *path = xformat("%s/" RUN_PROFILE, first_pass->run);
	AUTO(string_list_fini) string_list used = {0};
	uint64_t size;
	error_free(profile_list_raw_files(path, &used, &size));
	return used.count < first_pass->files->count && processes_are_mixed(&first_pass->processes);
}

/** Build the profile at @path, with the counts of the run's present profile if that has any. */
static struct error *replace_profile(struct first_pass *first_pass, const char *path,
				     const struct manifest *manifest, bool *can_remove_raw)
{
	AUTO(profile_fini) struct profile earlier = {0};
	bool has_counts = carry_counts_load(first_pass->run, &earlier);
	first_pass->drops_counts = has_counts && has_gained_job(first_pass);
	if (!has_counts || first_pass->drops_counts)
		return build_profile(first_pass, path, manifest, can_remove_raw);

	// The present profile stays until the new one has the counts.
	AUTO_FREE char *aside = file_aside_name(path);
	struct error *error = build_profile(first_pass, aside, manifest, can_remove_raw);
	if (!error && !(error = carry_counts_store(&earlier, aside)))
		return file_publish(aside, path);
	unlink(aside);
	return error;
}

static struct error *run_passes(struct first_pass *first_pass, const char *path,
				const struct manifest *manifest,
				const struct finish_options *options, bool *can_remove_raw)
{
	TRY(scan_all(first_pass, manifest));
	if (options->merge || !processes_are_mixed(&first_pass->processes))
		return replace_profile(first_pass, path, manifest, can_remove_raw);
	AUTO_FREE char *quoted = shell_word(first_pass->run);
	return error_advise(error_new("separate jobs wrote into %s", first_pass->run),
			    "Give each job a folder of its own. To treat these as one, run: "
			    "crossprof finish --merge %s",
			    quoted);
}

static bool raw_size_is(const char *run, size_t count, uint64_t size)
{
	AUTO(string_list_fini) string_list files = {0};
	error_free(run_list_raw(run, &files));
	ARRAY_EACH(name, &files) {
		AUTO_FREE char *path = xformat("%s/%s", run, *name);
		struct stat status;
		size -= stat(path, &status) == 0 ? (uint64_t)status.st_size : 0;
	}
	return files.count == count && size == 0;
}

static struct error *finish_locked(const char *run, const char *path,
				   const struct finish_options *options,
				   enum finish_outcome *outcome)
{
	// The manifest is read first: if it says that the command ended, the list below is final.
	AUTO(manifest_fini) struct manifest manifest;
	manifest_read(run, &manifest);
	manifest.leftovers_gone = leftovers_are_gone(&manifest);
	ARRAY_EACH(folder, &options->remark_folders)
		ARRAY_PUSH(&manifest.remark_folders, xstrdup(*folder));
	ARRAY_EACH(folder, &options->source_folders)
		ARRAY_PUSH(&manifest.source_folders, xstrdup(*folder));
	AUTO(string_list_fini) string_list files = {0};
	TRY(run_list_raw(run, &files));
	if (!files.count && !file_is_database(path)) {
		*outcome = FINISH_NO_FILES;
		return error_advise(
			error_new("%s has no samples: no process was recorded", run),
			"A job that is running writes its first samples after a second.");
	}
	TRY(check_replaceable(run, path, &files));

	AUTO(first_pass_fini)
	struct first_pass first_pass = {
		.run = run,
		.pool = options->pool ? options->pool : &thread_pool,
		.files = &files,
	};
	bool can_remove_raw = false;
	struct error *error = run_passes(&first_pass, path, &manifest, options, &can_remove_raw);
	if (first_pass.was_misled) {
		error_free(error);
		first_pass_fini(&first_pass);
		first_pass = (struct first_pass){
			.run = run, .pool = first_pass.pool, .files = &files, .is_thorough = true};
		error = run_passes(&first_pass, path, &manifest, options, &can_remove_raw);
	}
	TRY(error);

	uint64_t size = 0;
	ARRAY_EACH(process, &first_pass.processes.all)
		size += process->file_size;
	can_remove_raw = can_remove_raw && raw_size_is(run, files.count, size);
	*outcome = can_remove_raw ? FINISH_DONE : FINISH_KEPT_RAW;
	return can_remove_raw && !options->keep_raw ? run_remove_raw(run) : NULL;
}

/** Remove the partial profiles, which may be large, that killed finishes have left. */
static void remove_leftovers(const char *run)
{
	AUTO(string_list_fini) string_list names = {0};
	error_free(folder_list(run, &names));
	ARRAY_EACH(name, &names) {
		AUTO_FREE char *path = xformat("%s/%s", run, *name);
		if (starts_with(*name, RUN_PROFILE ".") && ends_with(*name, ".part"))
			unlink(path);
	}
}

struct error *finish_run(const char *run, const struct finish_options *options,
			 enum finish_outcome *outcome)
{
	*outcome = FINISH_FAILED;
	TRY(check_is_run(run));
	AUTO_CLOSE int folder = open(run, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	// Finishing is safe without the lock, but removing another's partial profile is not.
	if (flock(folder, LOCK_EX) == 0)
		remove_leftovers(run);

	AUTO_FREE char *path = xformat("%s/" RUN_PROFILE, run);
	struct error *error = run_has_raw(run) ? finish_locked(run, path, options, outcome) : NULL;
	progress_report(NULL, 0, 0);
	if (*outcome == FINISH_FAILED && !run_has_raw(run) && path_exists(path)) {
		error_free(TAKE(error));
		*outcome = FINISH_ALREADY;
	}
	return error;
}

/** Whether the profile at @path warns of tools that were left running, and have ended since. */
static bool warns_of_ended_tools(const char *run, const char *path)
{
	AUTO(manifest_fini) struct manifest manifest;
	manifest_read(run, &manifest);
	if (!leftovers_are_gone(&manifest))
		return false;
	AUTO(profile_fini) struct profile profile = {0};
	error_free(profile_load(path, &profile));
	ARRAY_EACH(warning, &profile.warnings)
		if (strcmp(warning->kind, WARNING_LEFT_RUNNING) == 0)
			return profile.summary.complete;
	return false;
}

static bool profile_is_current(const char *run)
{
	AUTO_FREE char *path = xformat("%s/" RUN_PROFILE, run);
	if (!path_exists(path))
		return false;
	if (!run_has_raw(run))
		return true;
	AUTO(string_list_fini) string_list used = {0};
	uint64_t size = 0;
	struct error *error = profile_list_raw_files(path, &used, &size);
	error_free(error);
	if (error)
		return true; // The error is reported later, when the profile is loaded.
	if (raw_size_is(run, used.count, size))
		return !warns_of_ended_tools(run, path);

	// If some raw files were deleted, a new profile would hold less than the present one.
	AUTO(string_list_fini) string_list files = {0};
	error_free(run_list_raw(run, &files));
	AUTO_FREE char *vanished = find_vanished_file(path, &files);
	return vanished != NULL;
}

static string_list temporary_profiles;

static void remove_temporary_profiles(void)
{
	ARRAY_EACH(path, &temporary_profiles)
		unlink(*path);
	string_list_fini(&temporary_profiles);
}

static struct error *finish_elsewhere(const char *run, char **profile)
{
	TRY(check_is_run(run));
	const char *folder = getenv("TMPDIR");
	AUTO_FREE char *path = xformat("%s/crossprof-XXXXXX", folder && *folder ? folder : "/tmp");
	AUTO_CLOSE int fd = mkostemp(path, O_CLOEXEC);
	if (fd < 0)
		return error_advise(
			error_from_errno("%s is unfinished and read-only, and %s cannot be made",
					 run, path),
			"Set TMPDIR to a folder that you can write to.");
	if (ARRAY_PUSH(&temporary_profiles, xstrdup(path)) == 0)
		atexit(remove_temporary_profiles);
	free(*profile);
	*profile = xstrdup(path);
	enum finish_outcome outcome;
	struct error *error =
		finish_locked(run, path, &(struct finish_options){.keep_raw = true}, &outcome);
	progress_report(NULL, 0, 0);
	return error ? error_wrap(error, "finishing the read-only %s in $TMPDIR", run) : NULL;
}

struct error *finish_if_needed(const char *run, char **profile)
{
	if (profile_is_current(run))
		return NULL;
	if (access(run, W_OK) < 0 && run_has_raw(run))
		return finish_elsewhere(run, profile);
	// Reading a run never removes anything from it.
	enum finish_outcome outcome;
	return finish_run(run, &(struct finish_options){.keep_raw = true}, &outcome);
}
