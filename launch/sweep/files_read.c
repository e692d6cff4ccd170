#include "sweep/files_read.h"

#include "base/files.h"
#include "base/system.h"
#include "base/text.h"

#include <dirent.h>
#include <sys/inotify.h>
#include <unistd.h>

// Older kernels give a user 8192 watches in all, and listing folders is slow on a cluster.
#define MAX_FOLDERS 1000

#define SCRIPT_ENDINGS ".sh .bash .py .pl .awk .sed .R .jl .rb .lua .m .jq .gp"

/** Watch @folder, and return whether that is new. */
static bool watch(struct files_read *files, const char *folder)
{
	int descriptor =
		files->watched < MAX_FOLDERS
			? inotify_add_watch(files->inotify, folder, IN_CLOSE_NOWRITE | IN_ONLYDIR)
			: -1;
	files->is_partial |= descriptor < 0 && path_is_folder(folder);
	if (descriptor < 0)
		return false;
	ARRAY_EXTEND(&files->folders, (uint32_t)descriptor + 1);
	if (files->folders.items[descriptor])
		return false;
	files->folders.items[descriptor] = xstrdup(folder);
	files->watched++;
	return true;
}

/** Watch @top and the folders in it, the nearest first, except for hidden ones and sweeps. */
static void watch_tree(struct files_read *files, const char *top)
{
	AUTO(string_list_fini) string_list queue = {0};
	ARRAY_PUSH(&queue, xstrdup(top));
	for (uint32_t next = 0; next < queue.count; next++) {
		const char *path = queue.items[next];
		AUTO_FREE char *lock = stored_path(path, STORED_LOCK);
		DIR *folder = !path_exists(lock) && watch(files, path) ? opendir(path) : NULL;
		if (!folder)
			continue;
		for (struct dirent *entry; (entry = readdir(folder));) {
			if (entry->d_type == DT_REG || entry->d_name[0] == '.' ||
			    strcmp(entry->d_name, "__pycache__") == 0)
				continue;
			AUTO_FREE char *inner = stored_path(path, entry->d_name);
			// A link may lead to a whole file system, so only its top is watched.
			if (entry->d_type == DT_LNK)
				watch(files, inner);
			else if (path_is_folder(inner))
				ARRAY_PUSH(&queue, TAKE(inner));
		}
		closedir(folder);
	}
}

static const char *value_of(const struct shell_command *command, const char *name)
{
	ARRAY_EACH(variable, command->own_variables)
		if (strcmp(variable->name, name) == 0)
			return variable->value;
	ARRAY_EACH(variable, command->variables)
		if (strcmp(variable->name, name) == 0)
			return variable->value;
	return getenv(name);
}

/** @word without its quotes and braces, and with the values of the variables that are known. */
static char *expand(const struct shell_command *command, const char *word)
{
	struct buffer text = {0};
	buffer_add(&text, "");
	while (*word) {
		if (*word != '$') {
			if (!strchr("\"'{}", *word))
				buffer_add_char(&text, *word);
			word++;
			continue;
		}
		const char *start = word + 1 + (word[1] == '{');
		for (word = start; is_identifier_char(*word);)
			word++;
		AUTO_FREE char *name = xstrndup(start, (size_t)(word - start));
		const char *value = value_of(command, name);
		buffer_add(&text, value ? value : "");
	}
	return buffer_take(&text);
}

/** Watch the folders that @script names, and those of the files that it names. */
static void watch_named(struct files_read *files, const struct shell_command *command,
			const char *script)
{
	AUTO_FREE char *copy = xstrdup(script ? script : "");
	for (char *rest = copy; rest;) {
		AUTO_FREE char *word = expand(command, strsep(&rest, " \t\n;&|<>()="));
		AUTO_FREE char *path =
			*word == '/' ? xstrdup(word) : stored_path(command->folder, word);
		if (!strchr(word, '/') ||
		    starts_with_any(path, "/dev/ /proc/ /sys/ /usr/ /bin/ /etc/"))
			continue;
		if (!path_is_folder(path))
			*strrchr(path, '/') = '\0';
		watch(files, path);
	}
}

void files_read_init(struct files_read *files, const struct sweep_state *state,
		     const struct shell_command *command, const char *run_dir)
{
	*files = (struct files_read){.inotify = inotify_init1(IN_NONBLOCK | IN_CLOEXEC),
				     .run_dir = xformat("%s/", run_dir)};
	if (files->inotify < 0)
		return;
	watch_tree(files, run_dir);
	watch_tree(files, command->folder);
	watch_tree(files, value_of(command, "BUILD_DIR"));
	// The limit must not keep out the few folders that the commands name.
	files->watched = 0;
	watch_named(files, command, command->text);
	watch_named(files, command, command->setup);
	watch_named(files, command, state->plan->scripts.run);
}

void files_read_fini(struct files_read *files)
{
	close_descriptor(&files->inotify);
	string_list_fini(&files->folders);
	free(files->run_dir);
}

static void list_paths(struct files_read *files, string_list *paths)
{
	AUTO_INTERNER struct interner seen = {0};
	_Alignas(struct inotify_event) char events[16384];
	for (ssize_t size; (size = read(files->inotify, events, sizeof events)) > 0;) {
		for (const char *at = events; at < events + size;) {
			const struct inotify_event *event = (const void *)at;
			at += sizeof *event + event->len;
			files->is_partial |= (event->mask & IN_Q_OVERFLOW) != 0;
			if (!event->len || event->mask & IN_ISDIR ||
			    (uint32_t)event->wd >= files->folders.count)
				continue;
			AUTO_FREE char *path =
				stored_path(files->folders.items[event->wd], event->name);
			if (interner_find(&seen, path) == NONE)
				ARRAY_PUSH(paths, xstrdup(intern(&seen, path)));
		}
	}
}

static bool is_within(struct run_period period, uint64_t time_ns)
{
	return time_ns >= period.start_ns && time_ns <= period.end_ns;
}

static bool was_written_by_a_run(const struct sweep_state *state, uint64_t modified_ns)
{
	// A build's last file may have been written in the clock's tick in which a run began.
	ARRAY_EACH(period, &state->run_periods)
		if (is_within(*period, modified_ns) && modified_ns != period->start_ns)
			return true;
	return false;
}

static bool is_program(const char *path, const struct stat *status)
{
	const char *ending = strrchr(base_name(path), '.');
	return status->st_mode & S_IXUSR ||
	       (ending && is_one_of(ending, strlen(ending), SCRIPT_ENDINGS));
}

char *files_read_find_stale(struct files_read *files, const struct sweep_state *state,
			    struct run_period own, bool needs_output)
{
	AUTO(string_list_fini) string_list paths = {0};
	list_paths(files, &paths);
	const char *input = NULL;
	bool has_read_output = false;
	ARRAY_EACH(path, &paths) {
		struct stat status;
		// A command may remove the output that it has read.
		if (starts_with(*path, files->run_dir) || stat(*path, &status) < 0) {
			has_read_output = true;
			continue;
		}
		if (!S_ISREG(status.st_mode) || is_program(*path, &status))
			continue;
		// A file that the run moved into place, or copied with its times, has a new ctime.
		uint64_t modified_ns = file_modified_ns(&status),
			 changed_ns = (uint64_t)status.st_ctim.tv_sec * 1000000000u +
				      (uint64_t)status.st_ctim.tv_nsec;
		if (is_within(own, modified_ns) || is_within(own, changed_ns))
			has_read_output = true;
		else if (was_written_by_a_run(state, modified_ns))
			return xstrdup(*path);
		else if (changed_ns < own.start_ns && !input)
			input = *path;
	}
	return needs_output && input && !has_read_output && !files->is_partial ? xstrdup(input)
									       : NULL;
}
