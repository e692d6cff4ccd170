#include "sweep/folder.h"

#include "base/console.h"
#include "base/files.h"
#include "stored_sweep/reader.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>

#define WRITABLE_REMEDY "Give -o a folder that you can write to."

struct error *folder_check(const char *path)
{
	AUTO_FREE char *mark = stored_path(path, STORED_LOCK);
	if (!path_exists(path))
		return NULL;
	if (path_exists(mark))
		return stored_sweep_check_version(path);
	AUTO(string_list_fini) string_list names = {0};
	if (path_is_folder(path))
		TRY(folder_list(path, &names));
	if (path_is_folder(path) && !names.count)
		return NULL;
	return error_advise(error_new("%s already exists, and is not a sweep's folder", path),
			    "Give -o a new or empty folder.");
}

static int lock_byte(int fd, int command, off_t byte)
{
	return fcntl(fd, command, &(struct flock){.l_type = F_WRLCK, .l_start = byte, .l_len = 1});
}

struct error *folder_claim(const char *path, int *lock)
{
	TRY(folder_check(path));
	struct error *error = folder_make(path);
	if (error)
		return error_advise(error, WRITABLE_REMEDY);
	AUTO_FREE char *file = stored_path(path, STORED_LOCK);
	if ((*lock = open(file, O_RDWR | O_CREAT | O_CLOEXEC, 0666)) < 0)
		return error_advise(error_from_errno("cannot write to %s", path), WRITABLE_REMEDY);

	// The lock on byte 0 belongs to this process alone. Supervisors inherit the lock on byte 1,
	// which therefore lasts until a killed sweep's job is gone.
	if (lock_byte(*lock, F_SETLK, 0) < 0) {
		if (errno == EAGAIN || errno == EACCES)
			return error_advise(
				error_new("another sweep is running in %s", path),
				"Wait for it, or give -o another folder. Start one sweep, "
				"outside mpirun and srun.");
		warn("this file system has no locks.", "Start no second sweep in the same folder.");
	} else if (lock_byte(*lock, F_OFD_SETLK, 1) < 0 && errno == EAGAIN) {
		say("crossprof: waiting for the job of a killed sweep to end");
		lock_byte(*lock, F_OFD_SETLKW, 1);
	}
	return NULL;
}

struct error *folder_replace(const char *from, const char *to)
{
	TRY(tree_remove(to));
	return rename(from, to) < 0 ? error_from_errno("cannot rename %s to %s", from, to) : NULL;
}
