#include "unrecorded.h"

#include "job.h"
#include "place.h"
#include "sigsafe/io_lock.h"
#include "sigsafe/process.h"
#include "sigsafe/text.h"

#include <sys/stat.h>

// Longer paths are not looked at, since the caller may have a small stack.
#define MAX_PATH 1024
#define LEAST_WORK_NS (250 * NS_PER_MS)

static __attribute__((noinline)) void leave_note(enum unrecorded_reason reason, uint64_t cpu_ns,
						 const char *program)
{
	char note[strlen(program) + 32], path[strlen(process.settings.run) + 64];
	struct text text = text_begin(note, sizeof note);
	text_add_number(&text, reason, 10, 0);
	text_add(&text, " ");
	text_add_number(&text, cpu_ns / NS_PER_MS, 10, 0);
	text_add(&text, " ");
	text_add(&text, program);

	// All ranks that start one program make the same name, so the first note stands for all.
	text = text_begin(path, sizeof path);
	text_add(&text, process.settings.run);
	text_add(&text, "/" RAW_FOLDER "/" RAW_UNRECORDED);
	text_add_number(&text, digest_add(reason, program), 16, 0);
	SYS(symlinkat, note, AT_FDCWD, path);
}

static bool is_runnable(const char *path, struct stat *status)
{
	return SYS(newfstatat, AT_FDCWD, path, status, 0) == 0 && S_ISREG(status->st_mode) &&
	       SYS(faccessat, AT_FDCWD, path, X_OK) == 0;
}

/** Find @file as execvp() does. */
static bool search(const char *file, char path[MAX_PATH], struct stat *status)
{
	const char *folders = environment_get(environ, "PATH");
	for (const char *at = folders ? folders : "/bin:/usr/bin";; at++) {
		struct text text = text_begin(path, MAX_PATH);
		for (; *at && *at != ':'; at++)
			text_add(&text, (char[]){*at, '\0'});
		text_add(&text, text.length ? "/" : "./");
		text_add(&text, file);
		if (is_runnable(path, status))
			return true;
		if (!*at)
			return false;
	}
}

static bool read_at(int fd, void *to, size_t size, uint64_t offset)
{
	return SYS(pread64, fd, to, size, offset) == (long)size;
}

/** Closing any descriptor of a file drops the process's record locks on it. */
static bool may_hold_lock(const struct stat *file)
{
	const int usual_descriptors = 256;
	for (int fd = 0; fd < usual_descriptors; fd++) {
		struct stat open = {0};
		if (SYS(fstat, fd, &open) == 0 && open.st_ino == file->st_ino &&
		    open.st_dev == file->st_dev)
			return true;
	}
	return false;
}

static enum unrecorded_reason obstacle_of(const char *path, const struct stat *status)
{
	uid_t user = (uid_t)SYS(getuid);
	if (((status->st_mode & S_ISUID) && status->st_uid != user) ||
	    ((status->st_mode & S_ISGID) && status->st_gid != (gid_t)SYS(getgid)))
		return UNRECORDED_SETUID;
	if (user != 0 && SYS(getxattr, path, "security.capability", NULL, 0) > 0)
		return UNRECORDED_CAPABILITIES;

	if (may_hold_lock(status))
		return UNRECORDED_NONE;

	// A child of vfork() has descriptors of its own, and must not take its parent's lock.
	bool locks = process_is_ours();
	sys_sigset mask = sys_block_signals();
	enum unrecorded_reason reason = UNRECORDED_NONE;
	if (!locks || io_lock_acquire(PATIENT)) {
		long fd = SYS(openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
		if (fd >= 0) {
			reason = elf_obstacle((int)fd, read_at);
			SYS(close, fd);
		}
		if (locks)
			io_lock_release();
	}
	sys_restore_signals(mask);
	return reason;
}

enum unrecorded_reason unrecorded_check(const char *file, bool searches, bool has_variables)
{
	char found[MAX_PATH];
	struct stat status = {0};
	const char *path = searches && !strrchr(file, '/') ? found : file;
	if (path == found ? !search(file, found, &status) : !is_runnable(file, &status))
		return UNRECORDED_NONE;
	enum unrecorded_reason reason = obstacle_of(path, &status);
	// Such tools as ldconfig and sudo are nobody's solver.
	if (reason && path_is_system(path))
		return reason;
	// crossprof-exec is the very remedy for a launcher that passes no variables on.
	const char *slash = strrchr(path, '/');
	if (!reason && !has_variables && strcmp(slash ? slash + 1 : path, "crossprof-exec") != 0)
		reason = UNRECORDED_ENVIRONMENT;
	if (reason && strlen(path) < MAX_PATH)
		leave_note(reason, 0, path);
	return reason;
}

void unrecorded_note_work(const char *program)
{
	// A forked child's clock starts again from 0.
	uint64_t cpu_ns = sys_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
	if (cpu_ns >= process.inherited_cpu_ns + LEAST_WORK_NS && strlen(program) < MAX_PATH)
		leave_note(UNRECORDED_LAUNCH_TOOL, cpu_ns - process.inherited_cpu_ns, program);
}
