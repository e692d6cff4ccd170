#include "sweep/shared_files.h"

#include "base/files.h"
#include "base/text.h"

#include <dirent.h>
#include <limits.h>
#include <sys/inotify.h>
#include <unistd.h>

// A user's watches are limited to 8,192 on older kernels, and editors need some too.
#define MAX_TREE_FOLDERS 500
#define MAX_WATCHES 4000

// A file that changes within this time while every run is stopped is an outsider's.
#define QUIET_US 500000

#define WRITING (IN_CREATE | IN_MODIFY | IN_MOVED_TO)

#define OUTSIDER (NONE - 1)

void shared_files_init(struct shared_files *files, const char *root)
{
	*files = (struct shared_files){.inotify = inotify_init1(IN_NONBLOCK | IN_CLOEXEC),
				       .root = root};
}

void shared_files_fini(struct shared_files *files)
{
	close_descriptor(&files->inotify);
	map_fini(&files->watched);
	map_fini(&files->writers);
	interner_fini(&files->paths);
}

static void watch(struct shared_files *files, const char *path)
{
	if (files->watched.count >= MAX_WATCHES)
		return;
	int id = inotify_add_watch(files->inotify, path, WRITING | IN_EXCL_UNLINK);
	if (id >= 0)
		*map_at(&files->watched, (uint64_t)id) = interner_number(&files->paths, path);
}

static bool is_in_root(const struct shared_files *files, const char *path)
{
	size_t length = strlen(files->root);
	return starts_with(path, files->root) && (!path[length] || path[length] == '/');
}

void shared_files_watch_tree(struct shared_files *files, const char *folder)
{
	AUTO(string_list_fini) string_list folders = {0};
	char *top = realpath(folder, NULL);
	if (top)
		ARRAY_PUSH(&folders, top);
	for (uint32_t i = 0; i < folders.count; i++) {
		watch(files, folders.items[i]);
		DIR *listing = folders.count < MAX_TREE_FOLDERS ? opendir(folders.items[i]) : NULL;
		for (const struct dirent *entry;
		     listing && folders.count < MAX_TREE_FOLDERS && (entry = readdir(listing));) {
			if (entry->d_type != DT_DIR || entry->d_name[0] == '.')
				continue;
			AUTO_FREE char *path = xformat("%s/%s", folders.items[i], entry->d_name);
			if (strcmp(path, files->root) != 0)
				ARRAY_PUSH(&folders, TAKE(path));
		}
		if (listing)
			closedir(listing);
	}
}

/** Add the paths of the files that @pid holds open for writing. */
static void list_open_files(pid_t pid, string_list *paths)
{
	AUTO_FREE char *folder = xformat("/proc/%d/fd", pid);
	AUTO_ARRAY index_list descriptors = {0};
	process_list_numbers(folder, &descriptors);
	ARRAY_EACH(fd, &descriptors) {
		AUTO_FREE char *link = xformat("%s/%u", folder, *fd);
		char path[PATH_MAX] = "";
		struct stat status;
		// The link's own mode shows how the file was opened.
		if (lstat(link, &status) == 0 && status.st_mode & S_IWUSR &&
		    readlink(link, path, sizeof path - 1) > 0 && path[0] == '/' &&
		    !starts_with_any(path, "/dev/ /proc/ /sys/ /memfd:"))
			ARRAY_PUSH(paths, xstrdup(path));
	}
}

void shared_files_watch_job(struct shared_files *files, const struct job_tree *job)
{
	AUTO(string_list_fini) string_list paths = {0};
	ARRAY_EACH(process, &job->processes) {
		if (job_process_is_spared(process))
			continue;
		list_open_files(process->pid, &paths);
		AUTO_FREE char *link = xformat("/proc/%d/cwd", process->pid);
		char *folder = realpath(link, NULL);
		if (folder)
			ARRAY_PUSH(&paths, folder);
	}
	ARRAY_EACH(path, &paths)
		if (!is_in_root(files, *path))
			watch(files, *path);
}

/** Add the numbers of the paths that were written since the last call. */
static void read_events(struct shared_files *files, struct map *written)
{
	char bytes[1 << 14] __attribute__((aligned(__alignof__(struct inotify_event))));
	for (ssize_t size; (size = read(files->inotify, bytes, sizeof bytes)) > 0;) {
		const struct inotify_event *event;
		for (const char *at = bytes; at < bytes + size; at += sizeof *event + event->len) {
			event = (const void *)at;
			uint32_t watched = map_get(&files->watched, (uint64_t)event->wd);
			if (watched == NONE || !(event->mask & WRITING) || event->mask & IN_ISDIR)
				continue;
			AUTO_FREE char *path =
				xformat("%s%s%s", files->paths.strings.items[watched],
					event->len ? "/" : "", event->len ? event->name : "");
			map_at(written, interner_number(&files->paths, path));
		}
	}
}

void shared_files_skip(struct shared_files *files)
{
	AUTO_MAP struct map written = {0};
	read_events(files, &written);
}

/**
 * Whether @path is written by what runs out of turn: an outsider, or the launcher of just one job,
 * which passes on its ranks' output a moment late.
 */
static bool is_written_out_of_turn(struct shared_files *files, const struct job_trees *trees,
				   uint32_t number)
{
	AUTO_ARRAY index_list pids = {0};
	process_list_numbers("/proc", &pids);
	AUTO_MAP struct map holders = {0};
	bool has_launcher = false;
	ARRAY_EACH(pid, &pids) {
		AUTO(string_list_fini) string_list paths = {0};
		struct job_process process = {.pid = (pid_t)*pid};
		list_open_files(process.pid, &paths);
		ARRAY_EACH(path, &paths) {
			if (strcmp(*path, files->paths.strings.items[number]) != 0)
				continue;
			uint32_t job = job_trees_owner(trees, process.pid);
			if (job == NONE)
				return true;
			map_at(&holders, job);
			has_launcher |= process_status_read(process.pid, &process.status) &&
					job_process_is_spared(&process);
		}
	}
	if (has_launcher)
		return holders.count == 1;
	usleep(QUIET_US);
	AUTO_MAP struct map written = {0};
	read_events(files, &written);
	return written.count && map_slot_for(&written, number)->used;
}

const char *shared_files_charge(struct shared_files *files, const struct job_trees *trees,
				uint32_t job, uint32_t *other)
{
	AUTO_MAP struct map written = {0};
	read_events(files, &written);
	MAP_EACH(path, &written) {
		uint32_t *writer = map_at(&files->writers, path->key);
		if (*writer == NONE)
			*writer = job;
		if (*writer == job || *writer == OUTSIDER)
			continue;
		if (!is_written_out_of_turn(files, trees, (uint32_t)path->key)) {
			*other = *writer;
			return files->paths.strings.items[path->key];
		}
		*writer = OUTSIDER;
	}
	return NULL;
}
