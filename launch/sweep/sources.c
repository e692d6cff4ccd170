#include "sweep/sources.h"

#include "base/digest.h"
#include "base/files.h"
#include "base/text.h"
#include "compiler/project_copy.h"
#include "stand_in_format.h"
#include "sweep/build_code.h"
#include "sweep/environment.h"
#include "sweep/named_files.h"
#include "sweep/project_files.h"
#include "symbols/machine_code.h"
#include "watch_format.h"

#include <stdio.h>
#include <time.h>

/** What the build did with one file. */
struct usage {
	bool is_used;
	bool is_copied;
	bool is_executed;
	bool is_written;
	bool is_read_first; // It was opened for reading before it was written.
	uint64_t stamp;     // This is its watch_stamp() when it was first seen, or 0.
};

struct build_log {
	struct interner paths;
	ARRAY(struct usage) usages; // These are in the order of the paths.
	struct interner used_names; // the last parts of the paths that were used
};

static void build_log_fini(struct build_log *log)
{
	interner_fini(&log->paths);
	free(log->usages.items);
	interner_fini(&log->used_names);
}

/** Whether @path holds a tool's cache or the host's settings, which change by themselves. */
static bool is_incidental(const char *path, const char *folder, const string_list *environment)
{
	const char *name = file_note_name(folder, path);
	AUTO_FREE char *own = xformat("/%s", name);
	const char *cache = environment_get(environment, "CCACHE_DIR");
	return starts_with_any(name, "/proc/ /sys/ /etc/ /run/user/ /var/cache/ /var/lib/sss/ "
				     "/usr/lib/locale/ /usr/share/locale/ /usr/share/zoneinfo/") ||
	       strstr(own, "/.git/") || strstr(own, "/.cache/") || strstr(own, "/.ccache/") ||
	       strstr(own, "/.lmod.d/") || strstr(own, "/__pycache__/") ||
	       ends_with(own, "/" STAND_IN_PROGRAM) || // An upgrade of ours outdates no build.
	       (cache && *cache && path_is_within(path, cache));
}

/** Links stay in the path, since one may later lead to another file. Detours are taken out. */
static char *plain_path(const struct sweep_state *state, const char *root, const char *path)
{
	if (path_is_within(path, root) || path_is_within(path, state->root))
		return realpath(path, NULL);
	if (!strstr(path, "/../") && !strstr(path, "/./"))
		return xstrdup(path);
	AUTO_FREE char *folder = xstrndup(path, (size_t)(base_name(path) - path));
	AUTO_FREE char *real = realpath(folder, NULL);
	return real ? stored_path(real, base_name(path)) : NULL;
}

static void add_event(struct build_log *log, enum watch_kind kind, uint64_t stamp, const char *path)
{
	uint32_t index = interner_number(&log->paths, path);
	ARRAY_EXTEND(&log->usages, (size_t)index + 1);
	struct usage *usage = &log->usages.items[index];
	usage->stamp = usage->stamp ? usage->stamp : stamp;
	usage->is_read_first |= kind == WATCH_READ && !usage->is_written;
	usage->is_written |= kind == WATCH_WRITTEN;
	usage->is_copied |= kind == WATCH_COPIED;
	usage->is_executed |= kind == WATCH_EXECUTED;
	usage->is_used |= kind != WATCH_WRITTEN && kind != WATCH_COPIED;
}

static void read_log(const struct sweep_state *state, const char *file, struct build_log *log)
{
	AUTO_FREE char *root = realpath(state->root, NULL);
	FILE *stream = root ? fopen(file, "re") : NULL;
	if (!stream)
		return;
	AUTO_INTERNER struct interner seen = {0};
	AUTO_FREE char *record = NULL;
	for (size_t size = 0; getdelim(&record, &size, '\0', stream) > 0;) {
		const char *path = strchr(record, '/');
		if (!path || interner_find(&seen, record) != NONE)
			continue;
		intern(&seen, record);
		if (*record != WATCH_WRITTEN && *record != WATCH_COPIED)
			intern(&log->used_names, base_name(path));
		AUTO_FREE char *plain = plain_path(state, root, path);
		if (plain)
			add_event(log, (enum watch_kind)record[0], strtoull(record + 1, NULL, 16),
				  plain);
	}
	fclose(stream);
}

/** The sources of a build in a copy of the project are the originals of the files that it used. */
static void add_originals(const char *build_dir, uint64_t start_ns, struct build_log *log)
{
	AUTO_FREE char *real = realpath(build_dir, NULL);
	for (uint32_t i = 0, count = log->usages.count; real && i < count; i++) {
		const char *original = project_copy_original(real, log->paths.strings.items[i]);
		const struct usage *usage = &log->usages.items[i];
		struct stat status;
		if (!original || !usage->is_used || stat(original, &status) < 0 ||
		    (usage->is_written && !path_has_source_name(original)))
			continue;
		// A file that was edited after it had been copied gets a stamp that is not its own.
		bool is_edited =
			file_modified_ns(&status) >= start_ns && status.st_mtime <= time(NULL);
		add_event(log, WATCH_READ, is_edited ? ~watch_stamp(&status) : 0, original);
	}
}

/** Whether @path is a compiler's product that has been written since @start_ns. */
static bool is_fresh_binary(const char *path, uint64_t start_ns)
{
	struct stat status;
	return stat(path, &status) == 0 && file_modified_ns(&status) >= start_ns &&
	       (ends_with(path, ".o") || ends_with(path, ".a") || ends_with(path, ".mod") ||
		machine_code_digest(path, NULL));
}

/** Mark the products that no watched process wrote, and return whether there are any. */
static bool find_unseen_products(const char *build_dir, uint64_t start_ns, struct build_log *log)
{
	AUTO(string_list_fini) string_list paths = {0};
	build_code_list_products(build_dir, &paths);
	ARRAY_EACH(path, &paths) {
		AUTO_FREE char *real = realpath(*path, NULL);
		if (real)
			add_event(log, WATCH_COPIED, 0, real);
	}
	bool has_any = false;
	for (uint32_t i = 0; i < log->usages.count; i++) {
		struct usage *usage = &log->usages.items[i];
		if (!usage->is_written && is_fresh_binary(log->paths.strings.items[i], start_ns)) {
			has_any = usage->is_written = true;
			usage->is_read_first = false;
		}
	}
	return has_any;
}

/** Where the compiler could not be watched, any source of the project may have been read. */
static void add_possible_sources(const struct plan *plan, uint32_t build,
				 const string_list *environment, struct build_log *log)
{
	AUTO(string_list_fini) string_list paths = {0};
	uint32_t budget = MAX_PROJECT_FILES;
	folder_list_files(plan->folder, "CMakeFiles", &budget, &paths);
	named_files_list(plan->builds.items[build].scripts.build, environment, true, &paths);
	ARRAY_EACH(path, &paths)
		if (path_has_source_name(*path))
			add_event(log, WATCH_CHECKED, 0, *path);
}

/** Note the names of the files in the build's folder that `run` uses, since they may be copies. */
static void add_run_files(const struct sweep_state *state, uint32_t build,
			  const string_list *environment, struct build_log *log)
{
	AUTO(string_list_fini) string_list paths = {0};
	build_code_list_run_files(state, build, environment, &paths);
	ARRAY_EACH(path, &paths)
		if (path_is_sweeps_own(state, *path))
			intern(&log->used_names, base_name(*path));
}

static void note_file(struct file_notes *notes, const char *name, const char *path,
		      const struct usage *usage)
{
	enum file_use use = !usage->is_written     ? USE_READ
			    : usage->is_read_first ? USE_REWRITTEN
						   : USE_PRODUCT;
	struct file_note *note = file_notes_add(notes, name, use, path);
	struct stat status;
	// If the file was edited after the build had read it, what the build saw is not known.
	if (use == USE_READ && usage->stamp &&
	    (stat(path, &status) < 0 || watch_stamp(&status) != usage->stamp))
		note->stamp = note->digest = 0;
}

static void note_environment(const struct build_log *log, const struct sweep_state *state,
			     const string_list *environment, struct file_notes *notes)
{
	AUTO_INTERNER struct interner commands = {0};
	for (uint32_t i = 0; i < log->usages.count; i++) {
		const char *path = log->paths.strings.items[i];
		// ccache only looks at the compiler when it has the result already.
		if (log->usages.items[i].is_executed ||
		    (log->usages.items[i].is_used && strstr(path, "/bin/")))
			intern(&commands, base_name(path));
	}
	ARRAY_EACH(name, &commands.strings) {
		AUTO_FREE char *path = environment_find_program(environment, *name);
		if (path && !path_is_sweeps_own(state, path))
			file_notes_add(notes, *name, USE_PROGRAM, path);
	}
	AUTO_FREE char *names = xstrdup(COMPILER_VARIABLES);
	for (char *rest = names; rest;) {
		const char *name = strsep(&rest, " ");
		file_notes_add(notes, name, USE_VARIABLE, NULL)->digest =
			digest_text(0, environment_get(environment, name));
	}
}

struct error *sources_note(const struct sweep_state *state, uint32_t build, const char *file,
			   uint64_t start_ns)
{
	const char *folder = state->plan->folder;
	AUTO(string_list_fini) string_list environment = {0};
	bool has_environment = environment_read(state, build, &environment);
	AUTO(build_log_fini) struct build_log log = {0};
	read_log(state, file, &log);
	AUTO_FREE char *build_dir = state_build_dir(state, build);
	if (find_unseen_products(build_dir, start_ns, &log))
		add_possible_sources(state->plan, build, &environment, &log);
	add_originals(build_dir, start_ns, &log);
	add_run_files(state, build, &environment, &log);

	AUTO(file_notes_fini) struct file_notes notes = {0};
	for (uint32_t i = 0; i < log.usages.count; i++) {
		const char *path = log.paths.strings.items[i];
		const struct usage *usage = &log.usages.items[i];
		// Of a tree that is copied, only the files whose copies are used are sources.
		bool matters = usage->is_used || usage->is_written ||
			       interner_find(&log.used_names, base_name(path)) != NONE;
		if (matters && file_stamp(path) && !is_incidental(path, folder, &environment) &&
		    !path_is_sweeps_own(state, path))
			note_file(&notes, file_note_name(folder, path), path, usage);
	}
	if (has_environment)
		note_environment(&log, state, &environment, &notes);
	notes.code =
		intern_owned(&notes.strings, build_code_key(state, build, &environment, &notes));
	AUTO_FREE char *path = state_build_notes(state, build);
	return file_notes_write(path, &notes);
}
