#include "count/reused_files.h"

#include "base/files.h"
#include "profile/profile.h"

#include <sys/inotify.h>
#include <unistd.h>

// These limits keep the search short in a home folder, and within the oldest kernels' 8192 watches
// a user.
#define MAX_NAMES 20000
#define MAX_WATCHES 2048

static void watch(struct reused_files *files, const char *path)
{
	// A watch ends with its first event, which so tells whether reading or writing came first.
	int number = inotify_add_watch(files->events, path, IN_ACCESS | IN_MODIFY | IN_ONESHOT);
	if (number < 0)
		return;
	ARRAY_EXTEND(&files->paths, (size_t)number + 1);
	if (!files->paths.items[number])
		files->paths.items[number] = xstrdup(path);
}

static bool is_run(const char *folder)
{
	AUTO_FREE char *profile = xformat("%s" RUN_PROFILE, folder);
	return path_exists(profile);
}

void reused_files_init(struct reused_files *files, uint64_t from_ns, uint64_t to_ns)
{
	*files = (struct reused_files){.events = inotify_init1(IN_NONBLOCK | IN_CLOEXEC)};
	AUTO(string_list_fini) string_list folders = {0};
	ARRAY_PUSH(&folders, xstrdup(""));
	uint32_t names_left = MAX_NAMES;
	for (uint32_t i = 0; files->events >= 0 && i < folders.count && names_left; i++) {
		AUTO(string_list_fini) string_list names = {0};
		error_free(folder_list(i ? folders.items[i] : ".", &names));
		for (uint32_t j = 0; j < names.count && names_left; j++, names_left--) {
			AUTO_FREE char *path = xformat("%s%s", folders.items[i], names.items[j]);
			AUTO_FREE char *folder = xformat("%s/", path);
			struct stat status;
			if (lstat(path, &status) < 0 || strcmp(names.items[j], RUN_PROFILE) == 0)
				continue;
			// A program or script that the job made is read whenever it is run.
			if (S_ISREG(status.st_mode) && !(status.st_mode & S_IXUSR) &&
			    file_modified_ns(&status) >= from_ns &&
			    file_modified_ns(&status) <= to_ns && files->paths.count < MAX_WATCHES)
				watch(files, path);
			else if (S_ISDIR(status.st_mode) && *names.items[j] != '.' &&
				 !is_run(folder))
				ARRAY_PUSH(&folders, TAKE(folder));
		}
	}
}

void reused_files_fini(struct reused_files *files)
{
	close_descriptor(&files->events);
	string_list_fini(&files->paths);
}

const char *reused_files_find(const struct reused_files *files)
{
	// The event of a watched file has no name after it.
	struct inotify_event event;
	while (read(files->events, &event, sizeof event) == sizeof event)
		if (event.mask & IN_ACCESS && (uint32_t)event.wd < files->paths.count)
			return files->paths.items[event.wd];
	return NULL;
}
