#include "job/count_folder.h"

#include "base/files.h"
#include "base/system.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

// Each count has a name of its own, so that the processes of a killed one cannot report to the
// next.
#define PREFIX ".count."
#define DIGITS 8

static int open_folder(const char *path)
{
	return open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

static bool is_our_name(const char *name)
{
	return starts_with(name, PREFIX) && strlen(name) == strlen(PREFIX) + DIGITS &&
	       strspn(name + strlen(PREFIX), "0123456789abcdef") == DIGITS;
}

void count_folders_clear(const char *run)
{
	AUTO(string_list_fini) string_list names = {0};
	error_free(folder_list(run, &names));
	ARRAY_EACH(name, &names) {
		AUTO_FREE char *path = xformat("%s/%s", run, *name);
		AUTO_CLOSE int folder = is_our_name(*name) ? open_folder(path) : -1;
		// Some cluster file systems have no locks. Two counts of one run at once are
		// pointless, so the folder is then taken to be unused.
		if (folder >= 0 && (flock(folder, LOCK_SH | LOCK_NB) == 0 || errno != EWOULDBLOCK))
			error_free(tree_remove(path));
	}
}

struct error *count_folder_init(struct count_folder *folder, const char *profile)
{
	*folder = (struct count_folder){.lock = -1};
	int length = (int)(base_name(profile) - profile);
	AUTO_FREE char *run = xformat("%.*s.", length, profile);
	count_folders_clear(run);
	AUTO_FREE char *path =
		xformat("%.*s" PREFIX "%0*x", length, profile, DIGITS, (unsigned)random_id());
	if (mkdir(path, 0777) < 0)
		return error_advise(error_from_errno("cannot store counts beside %s", profile),
				    COUNT_FOLDER_REMEDY);
	folder->path = TAKE(path);
	folder->lock = open_folder(folder->path);
	flock(folder->lock, LOCK_EX | LOCK_NB);
	return NULL;
}

void count_folder_fini(struct count_folder *folder)
{
	if (folder->path)
		error_free(tree_remove(folder->path));
	close_descriptor(&folder->lock);
	free(folder->path);
}
